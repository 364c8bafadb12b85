"""What every layer shares: checks of arguments, the wording of messages, and progress."""
