"""From counts to a `Model`: choosing terms, and the formulas that weigh them."""
