package invoice

import (
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestDivideProductAgreesWithBigNumbers(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 16))
	ofAnySize := func() exact {
		if random.IntN(3) == 0 {
			return exact{low: random.Uint64() >> random.IntN(64)}
		}
		return exact{random.Uint64() >> random.IntN(64), random.Uint64()}
	}
	for range 100_000 {
		n, part := random.Int64()>>random.IntN(63), ofAnySize()
		total := part.plus([]exact{{}, part, ofAnySize(), ofAnySize()}[random.IntN(4)])
		if total.isZero() {
			continue
		}
		product := new(big.Int).Mul(big.NewInt(n), part.toBig(new(big.Int)))
		wantQuotient, wantRemainder := product.QuoRem(product, total.toBig(new(big.Int)), new(big.Int))
		if quotient, remainder := divideProduct(n, part, total); quotient != wantQuotient.Int64() || remainder != fromBig(wantRemainder) {
			t.Fatalf("%d times %v by %v gives %d and %v, want %v and %v", n, part, total, quotient, remainder, wantQuotient, wantRemainder)
		}
	}
}
