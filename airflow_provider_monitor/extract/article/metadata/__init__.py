"""An article's title, time, authors and canonical address."""
