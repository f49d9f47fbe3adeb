"""The suppliers, customers and competitors that filings name, found by grammar alone."""
