package digest

import (
	"testing"

	"github.com/mdbot/mdbot/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }
