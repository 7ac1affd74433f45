// Package valid holds the rules that a snapshot must meet in every text format.
//
//	if err := valid.Agree(valid.Header(s)); err != nil {
//		return err
//	}
package valid
