package team

// Integration is one entry of a team's `integrations`, in Alertmanager's own keys.
type Integration map[string]any
