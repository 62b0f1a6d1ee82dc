//go:build !amd64

package dot

func products(query []int16, rows []byte, out []int32) { portableProducts(query, rows, out) }
