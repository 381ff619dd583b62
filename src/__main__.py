"""`python -m plystorm` is the `plystorm` command."""

from plystorm.cli.main import main

if __name__ == "__main__":
    main()
