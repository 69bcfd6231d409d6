"""The word lists, by language, and the rules for words and sentences."""
