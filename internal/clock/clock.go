// Package clock times the phases of a rank's work, for --profile.
package clock

import "time"

// Phase is a kind of work.
type Phase uint8

// The phases.
const (
	Statements Phase = iota
	Track
	Migrate
	Sort
	Search
	Force
	Halo
	Phases
)

func (p Phase) String() string {
	return [...]string{"statements", "track", "migrate", "sort", "search", "force", "halo"}[p]
}

// Clock adds up one worker's time. A nil Clock does nothing, at no cost.
type Clock struct {
	Spent [Phases]time.Duration
	// Tasks counts the pieces of work that the worker was handed.
	Tasks int
	// Waiting returns the time so far in which the worker waited for messages.
	Waiting func() time.Duration

	mark   time.Time
	waited time.Duration
}

// Begin starts a task.
func (c *Clock) Begin() {
	if c != nil {
		c.mark, c.waited = time.Now(), c.Waiting()
		c.Tasks++
	}
}

// End counts the time since Begin or the last End, less any waiting, as a phase.
func (c *Clock) End(p Phase) {
	if c != nil {
		now, waited := time.Now(), c.Waiting()
		c.Spent[p] += now.Sub(c.mark) - (waited - c.waited)
		c.mark, c.waited = now, waited
	}
}
