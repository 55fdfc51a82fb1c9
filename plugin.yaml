name: vault-memory
version: 0.1.0
description: Long-term memory for Hermes Agent, kept as Markdown notes that you can read and edit.
kind: exclusive
# The same list as in pyproject.toml; a test keeps the two equal.
pip_dependencies:
  - "apsw>=3.51.3,<4"
  - "babel>=2.14,<3"
  - "detect-secrets>=1.5,<2"
  - "filelock>=3.16,<5"
  - "httpx>=0.27,<1"
  - "huggingface-hub>=0.34,<3"
  - "jellyfish>=1.1,<2"
  - "markdown-it-py>=3,<5"
  - "mnemonic>=0.21,<1"
  - "numpy>=2,<3"
  - "onnxruntime>=1.22,<2; sys_platform != 'android' and (sys_platform != 'darwin' or platform_machine != 'x86_64' or python_version < '3.14')"
  - "pathspec>=1,<2"
  - "platformdirs>=4,<5"
  - "pystemmer>=3,<4"
  - "python-frontmatter>=1.1,<2"
  - "pyyaml>=6,<7"
  - "rich>=13,<16"
  - "sqlite-vec>=0.1.9,<0.2; sys_platform != 'android' and (sys_platform != 'win32' or platform_machine != 'ARM64')"
  - "stop-words>=2025.11.4,<2028"
  - "tiktoken>=0.9,<1; sys_platform != 'android' and (sys_platform != 'win32' or platform_machine != 'ARM64')"
  - "tokenizers>=0.20,<1; sys_platform != 'android'"
  - "tomlkit>=0.13,<1"
  - "typer>=0.16,<1"
  - "watchdog>=7.1.1,<8"
  - "zstandard>=0.23,<1"
