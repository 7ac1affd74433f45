package h5md

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/pbnjay/memory"
)

// bytesPerAtom is the most that a snapshot needs.
const bytesPerAtom = 96

func (r *reader) readAtoms(position *element, share, shares int) error {
	if total := memory.TotalMemory(); total > 0 && uint64(r.atoms/shares) > total/bytesPerAtom {
		return fmt.Errorf("its %d atoms do not fit in memory", r.atoms)
	}
	part, err := r.choose(r.atoms*share/shares, r.atoms*(share+1)/shares)
	if err != nil {
		return err
	}
	if err := r.readTypes(part); err != nil {
		return err
	}
	s, u := &r.out, &unitSystems[Real]
	if s.Position, err = r.vectors(position, part, lengthUnit); err != nil {
		return err
	}
	var velocity, force, image *element
	for _, e := range []struct {
		name string
		into **element
	}{{"velocity", &velocity}, {"force", &force}, {"image", &image}} {
		if *e.into, err = r.find(e.name, optional, position.shape); err != nil {
			return err
		}
	}
	if s.Velocity, err = r.vectors(velocity, part, u.velocity); err != nil {
		return err
	}
	if s.Force, err = r.vectors(force, part, u.force); err != nil {
		return err
	}
	if r.label != nil {
		scale := unitSystems[r.label.units].forceScale
		for i, f := range s.Force {
			s.Force[i] = [3]float64{f[0] / scale, f[1] / scale, f[2] / scale}
		}
	}
	return r.readImages(image, part)
}

// vectors reads a share of an element, which may be nil, in the given unit.
func (r *reader) vectors(e *element, part selection, unit string) ([][3]float64, error) {
	if e == nil {
		return nil, nil
	}
	scale, err := r.scale(e.path, unit, "")
	if err != nil {
		return nil, err
	}
	vectors := make([][3]float64, part.size())
	return vectors, part.visit(e, func(place int, values []float64) error {
		for k, x := range values {
			vectors[place][k] = scale * x
		}
		return nil
	})
}

func (r *reader) readImages(e *element, part selection) error {
	if e == nil {
		return nil
	}
	r.out.Image = make([][3]int32, part.size())
	return part.visit(e, func(place int, values []float64) error {
		for k, x := range values {
			if x != math.Trunc(x) || math.Abs(x) > math.MaxInt32 {
				return fmt.Errorf("%s holds %v, which counts no box lengths", e.path, x)
			}
			// H5MD leaves the image undefined along an open axis.
			if r.label != nil || !r.out.Open[k] {
				r.out.Image[place][k] = int32(x)
			}
		}
		return nil
	})
}

// selection is a share of the atoms: those from first to end in order of id.
type selection struct {
	first, end int
	// rank gives each atom's place in that order. It is nil if the file has it.
	rank []int
}

func (s selection) size() int { return s.end - s.first }

// span returns the range of the file's atoms that holds the share.
func (s selection) span() (first, end int) {
	if s.rank != nil {
		return 0, len(s.rank)
	}
	return s.first, s.end
}

// place returns where one of the file's atoms lies in the share, if it does.
func (s selection) place(atom int) (int, bool) {
	if s.rank != nil {
		atom = s.rank[atom]
	}
	return atom - s.first, s.first <= atom && atom < s.end
}

// visit calls use with the values of each atom in the share.
func (s selection) visit(e *element, use func(place int, values []float64) error) error {
	first, end := s.span()
	return scan(e, first, end, func(atom int, values []float64) error {
		if place, inside := s.place(atom); inside {
			return use(place, values)
		}
		return nil
	})
}

// scan calls use with the values of each atom in a range, holding one piece of it
// at a time.
func scan[T int64 | float64](e *element, first, end int, use func(atom int, values []T) error) error {
	width := product(e.shape[1:])
	buffer := make([]T, min(end-first, maxPieceAtoms)*width)
	for atom := first; atom < end; {
		piece := buffer[:min(len(buffer), (end-atom)*width)]
		if err := readRange(piece, e, atom); err != nil {
			return err
		}
		for ; len(piece) > 0; atom, piece = atom+1, piece[width:] {
			if err := use(atom, piece[:width]); err != nil {
				return err
			}
		}
	}
	return nil
}

var errUnsorted = errors.New("the ids do not increase")

// choose selects the atoms from first to end in order of id, and reads their ids.
func (r *reader) choose(first, end int) (selection, error) {
	part := selection{first: first, end: end}
	r.out.ID = make([]int64, part.size())
	e, err := r.find("id", required, []int{r.atoms})
	if err != nil {
		return part, err
	}
	if e == nil {
		for i := range r.out.ID {
			r.out.ID[i] = int64(first + i + 1)
		}
		return part, nil
	}
	var least, last int64
	err = scan(e, 0, r.atoms, func(atom int, id []int64) error {
		if atom == 0 {
			least = id[0]
		} else if id[0] <= last {
			return errUnsorted
		}
		if place, inside := part.place(atom); inside {
			r.out.ID[place] = id[0]
		}
		last = id[0]
		return nil
	})
	if errors.Is(err, errUnsorted) {
		least, err = r.sort(e, &part)
	}
	if err != nil || r.label != nil || least > 0 {
		return part, err
	}
	if least < 0 {
		return part, fmt.Errorf("%s holds %d: Weft reads no file whose number of atoms varies", e.path, least)
	}
	for i := range r.out.ID {
		r.out.ID[i]++
	}
	return part, nil
}

// sort ranks atoms that are in no order, and returns the least id. Unlike the
// rest of reading, it holds a few numbers for every atom.
func (r *reader) sort(e *element, part *selection) (least int64, err error) {
	ids := make([]int64, r.atoms)
	if err := readRange(ids, e, 0); err != nil {
		return 0, err
	}
	order := make([]int, r.atoms)
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(ids[a], ids[b]) })
	part.rank = make([]int, r.atoms)
	for rank, atom := range order {
		if rank > 0 && ids[atom] >= 0 && ids[atom] == ids[order[rank-1]] {
			return 0, fmt.Errorf("%s holds %d twice", e.path, ids[atom])
		}
		part.rank[atom] = rank
		if place, inside := part.place(atom); inside {
			r.out.ID[place] = ids[atom]
		}
	}
	return ids[order[0]], nil
}

func finite(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x) || math.IsInf(x, 0) })
}
