"""`python -m debate`."""

from debate.app.cli.main import main

main()
