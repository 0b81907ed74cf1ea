"""What the rows of a spreadsheet of results mean."""
