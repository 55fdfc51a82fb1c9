"""Work that plans changes to the vault: extraction, sleep, think, forgetting and integrity."""
