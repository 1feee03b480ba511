package recommendation_test

import (
	"testing"
)

func TestCharactersAreRankedAndCountedWhateverTheCaseOfTheirEnumeratedColumns(t *testing.T) {
	w := newWorld(t)
	w.active(1, longAgo, 1, 0, 0) // by a reply alone
	w.active(2, longAgo, 0, 3, 0) // by its users alone
	w.exec(`update member set role = lower(role), member_kind = ' ' || initcap(member_kind);
		update chat_participant set participant_type = lower(participant_type) || ' '`)
	w.serve().GraphQL("", `{ homeRecommendations { aiCharacters { id totalChatCount } } }`, nil).
		WantData(`{"homeRecommendations": {"aiCharacters": [{"id": "2", "totalChatCount": 3}, {"id": "1", "totalChatCount": 0}]}}`)
}
