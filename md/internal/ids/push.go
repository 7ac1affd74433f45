package ids

// Push appends to a slice that the header says will reach the length total.
// The capacities are ..., total/256, total/16, total. So a false total reserves
// at most 16 times what has been read, and a true one leaves no spare capacity
// and a fifteenth of the result as garbage. Past total, which for a share is an
// estimate, the slice grows as append has it.
func Push[T any](s []T, v T, total int) []T {
	if len(s) == cap(s) && len(s) < total {
		for total/16 > len(s) {
			total /= 16
		}
		s = append(make([]T, 0, total), s...)
	}
	return append(s, v)
}
