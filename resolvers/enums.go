package resolvers

import (
	"slices"

	"github.com/homefeed-bff/homefeed/domain/member"
)

// Other systems store values that the schema's enums lack, such as the role ADMIN. A client is shown
// the column's default in place of one. The stored value is left as it is.

func shownAccount(account *member.Account) *member.Account {
	if account != nil {
		account.Role = oneOf(account.Role, member.RoleUser, member.RoleCreator)
		account.Gender = oneOf(account.Gender, member.NoGender, member.Male, member.Female)
	}
	return account
}

func oneOf[T ~string](value, byDefault T, others ...T) T {
	if slices.Contains(others, value) {
		return value
	}
	return byDefault
}
