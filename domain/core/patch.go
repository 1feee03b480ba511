package core

// Patch is one field of an update: omitted, null, or a value.
type Patch[T any] struct {
	Set   bool
	Value *T
}

// Apply updates a required field. Null is INVALID.
func (p Patch[T]) Apply(field string, into *T) error {
	if !p.Set {
		return nil
	}
	if p.Value == nil {
		return FieldError(Invalid, field, field+" cannot be null: leave it out to keep its value")
	}
	*into = *p.Value
	return nil
}

// ApplyOptional updates an optional field. Null clears it.
func (p Patch[T]) ApplyOptional(into **T) {
	if p.Set {
		*into = p.Value
	}
}

// Check validates the new value, if there is one. A kept value is never checked, because another
// system may have stored it under other limits.
func (p Patch[T]) Check(check func(T) error) error {
	if p.Value == nil {
		return nil
	}
	return check(*p.Value)
}
