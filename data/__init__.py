"""Language packs, ready models and sample text. README.md gives each file's source."""

from pathlib import Path

FOLDER = Path(__file__).parent
