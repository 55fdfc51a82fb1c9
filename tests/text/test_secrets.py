"""Secrets as people type them. All are made up."""

import pytest

from vault_memory.text.secrets import MASK, mask_secrets

SEED = "apple river bench cactus dawn eagle fabric galaxy hammer island jungle kitten"


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("my wifi password is {}", "sunflowerfield"),
        ("I changed my Netflix password to {}", "Popcorn#2026"),
        ("ssh in as deploy, pw is {}", "Maple!Kettle77"),
        ("the password he gave me is {}. Where does it go?", "Geranium1946"),
        ('my password is "{}" with the spaces', "let me in please"),
        ("the passphrase on my key is {}, how do i store it", "purple donkey eats gravel"),
        ("my master password is {} dont let me forget it", "gravel otter lantern spoon"),
        ("the wifi is BT-7KQ2, password {}", "marmalade"),
        ("i set it to {} and the login finally worked", "Gumbo!Pot73"),
        ("POSTGRES_PASSWORD: {}\nit exits at once", "pickledherring"),
        ("we use {} as the password", "gobadgers"),
        ("netflix: dee@example.com / {}", "couchpotato88"),
        ("DB_PASS={}\nDB_USER=app", "Gr33nFake!x"),
        ("mysql -u root -p{} shop", "Zx81fakeQw3"),
        ("curl -u admin:{} localhost:8080", "notreal99"),
        ("my card PIN is {}", "4821"),
        ("{} is my pin", "9051"),
        ("pay with {} please", "4111 1111 1111 1111"),
        ("{}", SEED),
        ("mi contraseña es {}", "Gatito2024"),
        ("Mein Passwort ist {}", "apfelstrudel"),
        ("мой пароль: {}", "Kotik2024"),
        ("我的密码是{}", "mao12345"),
        ("the mail key is {}", "0123456789abcdef" * 2 + "-us12"),
    ],
)
def test_a_secret_is_masked_and_nothing_else(text, secret):
    assert mask_secrets(text.format(secret)) == text.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "The gate code is 4821.",
        "My locker PIN is 2280.",
        "El código de la puerta es 7731.",
        "My password is too short, apparently.",
        "I use 1Password as my password manager.",
        'password = os.environ["DB_PASSWORD"]',
        "postgres://<user>:<password>@<host>/<db>",
        "mkdir -p backups2024 && pwd",
        "Order 4111 1111 1111 1112 has shipped.",
        "Connect GPIO pin 1234 to ground.",
        "1. **Log in to your account**: Open the page.\n2. **Use a password manager**: It helps.",
        "The lines are identified by letters.",
        "I have had the same PIN since 2019.",
    ],
)
def test_a_look_alike_is_kept(text):
    assert mask_secrets(text) == text


@pytest.mark.parametrize(
    "text", ["my password is hunter2!x", "postgres://u:s3cretpw@db/x", "Authorization: Bearer abcDEF1234567890abcd"]
)
def test_secrets_are_masked(text):
    assert "[secret]" in mask_secrets(text)


@pytest.mark.parametrize(
    "text", ["a password is required", "token = os.environ['TOKEN']", "commit 9fceb02d0ae598e95dc970b74767f19372d61af8"]
)
def test_what_is_no_secret_is_kept(text):
    assert mask_secrets(text) == text
