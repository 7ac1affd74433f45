package expr

// term is the positions, in two tensors, of the factors of one product.
type term struct{ x, y int }

// rule says how one kind of index combines: it returns the result's level, and
// the terms of each of its positions.
type rule func(k Index, x, y level) (level, [][]term)

// expand applies a rule to every kind of index. It returns the result's shape and
// the terms of each of its numbers.
func expand(x, y Shape, r rule) (Shape, [][]term) {
	shape, sums := Shape{complex: x.complex || y.complex}, [][]term{{{}}}
	for k := range indices {
		lx, ly := x.levels[k], y.levels[k]
		l, inner := r(k, lx, ly)
		if l.rank > 0 {
			shape = shape.with(k, l)
		} else if lx.rank+ly.rank == 0 {
			continue
		}
		outer := sums
		sums = make([][]term, 0, len(outer)*len(inner))
		for _, o := range outer {
			for _, i := range inner {
				sum := make([]term, 0, len(o)*len(i))
				for _, a := range o {
					for _, b := range i {
						sum = append(sum, term{a.x*lx.size() + b.x, a.y*ly.size() + b.y})
					}
				}
				sums = append(sums, sum)
			}
		}
	}
	return shape, sums
}

func contract(x, y Tensor, r rule) Tensor {
	shape, sums := expand(x.shape, y.shape, r)
	result := Tensor{shape, make([]element, len(sums))}
	for i, sum := range sums {
		e := nothing
		for _, t := range sum {
			e = e.addProduct(x.elements[t.x], y.elements[t.y])
		}
		result.elements[i] = e
	}
	return result
}

// matrixProduct returns the terms of a rows by inner matrix times an inner by
// columns one.
func matrixProduct(rows, inner, columns int) [][]term {
	sums := make([][]term, rows*columns)
	for at := range sums {
		for i := range inner {
			sums[at] = append(sums[at], term{at/columns*inner + i, i*columns + at%columns})
		}
	}
	return sums
}

// Mul returns the product. Each kind of index multiplies on its own, as a matrix
// times a matrix or a vector, a vector times a matrix, or a number times
// anything. So a colour matrix times a fermion acts on its colour alone. Two
// vectors need [Inner], [Dot] or [Outer].
func Mul(x Expr, more ...Expr) Tensor {
	s := x.Tensor()
	for _, y := range more {
		t := y.Tensor()
		s = contract(s, t, func(k Index, a, b level) (level, [][]term) {
			switch {
			case a.rank == 0 || b.rank == 0:
				return level{a.rank + b.rank, a.n + b.n}, matrixProduct(a.size(), 1, b.size())
			case a.n != b.n:
				fail("cannot multiply a %v by a %v", s.shape, t.shape)
			case a.rank+b.rank == 2:
				fail("cannot multiply a %v by a %v: both are %v vectors, so use Inner or Outer", s.shape, t.shape, k)
			}
			return level{a.rank + b.rank - 2, a.n}, matrixProduct(a.size()/a.n, a.n, b.size()/b.n)
		})
	}
	return s
}

// Dot returns the sum of the products of x's and y's numbers.
func Dot(x, y Expr) Tensor {
	s, t := x.Tensor(), y.Tensor()
	if s.shape.levels != t.shape.levels {
		fail("cannot take the inner product of a %v and a %v", s.shape, t.shape)
	}
	return contract(s, t, func(_ Index, a, _ level) (level, [][]term) { return level{}, matrixProduct(1, a.size(), 1) })
}

// Inner returns the sum of conj(x) times y over all indices.
func Inner(x, y Expr) Tensor { return Dot(Conj(x), y) }

// Norm2 returns the sum of the squares of x's real components.
func Norm2(x Expr) Tensor { return Re(Inner(x, x)) }

// Outer returns x times the adjoint of y, in which two vectors make a matrix.
func Outer(x, y Expr) Tensor {
	s, t := x.Tensor(), Conj(y)
	return contract(s, t, func(_ Index, a, b level) (level, [][]term) {
		if a != b || a.rank == 2 {
			fail("cannot take the outer product of a %v and a %v", s.shape, t.shape)
		}
		return level{2 * a.rank, a.n}, matrixProduct(a.size(), 1, b.size())
	})
}
