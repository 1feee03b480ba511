package seed

const (
	paidPercent     = 10 // of the posts
	boughtPercent   = 25 // of the paid posts that a member's creators published lately
	refundedPercent = 5  // of the purchases
)

func (w *world) priceOf(post int64) int {
	if rng := w.random("price", post); rng.percent(paidPercent) {
		return 5 * (1 + rng.IntN(20))
	}
	return 0
}

func (w *world) writePurchases(out *rows) {
	for member := range w.memberIDs() {
		rng := w.random("purchases", member)
		for _, f := range w.followsOf(member) {
			for _, it := range w.itemsOf[f.creator] {
				if it.price > 0 && rng.percent(boughtPercent) {
					out.bigint(member).bigint(it.target).boolean(!rng.percent(refundedPercent)).end()
				}
			}
		}
	}
}
