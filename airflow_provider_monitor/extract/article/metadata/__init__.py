"""An article's title, time, authors, media and canonical address."""
