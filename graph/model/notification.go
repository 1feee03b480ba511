package model

import "github.com/homefeed-bff/homefeed/domain/member"

// NotificationLevel is the type of notification.graphqls.
type NotificationLevel = member.NotificationLevel
