package comms

import "fmt"

// Group is evenly spaced ranks, such as those along one direction of a [Cartesian].
// Member i is rank First + i*Stride.
type Group struct{ First, Stride, Size int }

// member is a rank's place in a group.
type member struct {
	*Comm
	group Group
	place int
}

func (c *Comm) in(g Group) member {
	offset := c.rank - g.First
	if g.Stride < 1 || g.First < 0 || offset < 0 || offset%g.Stride != 0 || offset/g.Stride >= g.Size || g.First+(g.Size-1)*g.Stride >= c.Size() {
		panic(fmt.Sprintf("comms: rank %d of %d cannot be in the group %+v", c.rank, c.Size(), g))
	}
	return member{c, g, offset / g.Stride}
}

// rankOf returns the rank of a member.
func (m member) rankOf(place int) int { return m.group.First + place*m.group.Stride }

// ahead returns the member that is so many steps on, round the group.
func (m member) ahead(steps int) int { return (m.place + steps + m.group.Size) % m.group.Size }
