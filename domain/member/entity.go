package member

// IsEntity marks a type that a gateway can ask for by id.
func (Creator) IsEntity() {}

// IsEntity marks a type that a gateway can ask for by id.
func (Viewer) IsEntity() {}
