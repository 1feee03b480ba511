package creator

// IsEntity marks a type that a gateway can ask for by id.
func (ShownPost) IsEntity() {}

// IsEntity marks a type that a gateway can ask for by id. Photo gets it by embedding.
func (Audio) IsEntity() {}

// IsEntity marks a type that a gateway can ask for by id.
func (LiveRoom) IsEntity() {}
