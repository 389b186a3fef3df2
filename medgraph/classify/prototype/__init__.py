"""Class prototypes and a linear program, after Itert, Duch and Pestian."""
