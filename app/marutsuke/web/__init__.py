"""What every route shares: transactions, errors, language and templates."""
