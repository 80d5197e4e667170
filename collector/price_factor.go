package collector

// PriceFactor says what a warehouse costs at most beside a standard one of generation 1, from these columns of
// SHOW WAREHOUSES. It is 0 for a kind whose price is unknown.
func PriceFactor(kind, generation, resourceConstraint string) float64 {
	w := warehouse{Type: kind, Generation: generation, Constraint: resourceConstraint}
	return valueOr(thresholdFor(w.kind(), kindFactors()), 0)
}
