"""What a bot's author runs: matches, checks, comparisons and replays. None of it touches the store."""
