package rows

import "strconv"

// Integer appends n and a space.
func Integer[T int32 | int64](row []byte, n T) []byte {
	return append(strconv.AppendInt(row, int64(n), 10), ' ')
}

// Number appends the shortest digits that read back as x, and a space.
func Number(row []byte, x float64) []byte {
	return append(strconv.AppendFloat(row, x, 'g', -1, 64), ' ')
}

// Vector appends element i of a column, unless the column is absent.
func Vector(row []byte, column [][3]float64, i int) []byte {
	if len(column) == 0 {
		return row
	}
	return Number(Number(Number(row, column[i][0]), column[i][1]), column[i][2])
}

// Image is [Vector] for image flags.
func Image(row []byte, column [][3]int32, i int) []byte {
	if len(column) == 0 {
		return row
	}
	return Integer(Integer(Integer(row, column[i][0]), column[i][1]), column[i][2])
}
