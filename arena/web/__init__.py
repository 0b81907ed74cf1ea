"""aiohttp in front of the service: thin translations that hold no rule of their own."""
