package fault

// Outcome is how one step of a check went.
type Outcome string

// A warning is about something that works, but probably not as intended.
const (
	Passed  Outcome = "ok"
	Warning Outcome = "warning"
	Failed  Outcome = "FAILED"
	// Unknown is for what a check has no way to see.
	Unknown Outcome = "unknown"
)

// Report receives each finding, as one line of text.
type Report func(outcome Outcome, subject, text string)
