"""Results for people: spreadsheets, a page and a summary."""
