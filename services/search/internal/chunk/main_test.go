package chunk

import (
	"testing"

	"github.com/mdbot/mdbot/services/search/internal/seeded"
)

func TestMain(m *testing.M) { seeded.Main(m) }
