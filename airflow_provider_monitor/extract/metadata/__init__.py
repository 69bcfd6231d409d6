"""What an article's page says about itself: title, time, authors, picture, address and access."""
