"""One module or package for each platform: its wire, and nothing about agents."""
