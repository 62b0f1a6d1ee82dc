#include "textflag.h"

// func productsAVX2(query *int16, rows *byte, stride, count int, out *int32)
// The stride is a positive multiple of 32, and count is positive.
TEXT ·productsAVX2(SB), NOSPLIT, $0-40
	MOVQ query+0(FP), DI
	MOVQ rows+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ count+24(FP), CX
	MOVQ out+32(FP), BX

row:
	VPXOR Y0, Y0, Y0
	VPXOR Y1, Y1, Y1
	XORQ  AX, AX

block:
	// Widen 32 codes to 16 bits, multiply, and add neighbouring products into 32 bits.
	PREFETCHT0 2048(SI)(AX*1)
	VPMOVSXBW  (SI)(AX*1), Y2
	VPMOVSXBW  16(SI)(AX*1), Y3
	VPMADDWD   (DI)(AX*2), Y2, Y2
	VPMADDWD   32(DI)(AX*2), Y3, Y3
	VPADDD     Y2, Y0, Y0
	VPADDD     Y3, Y1, Y1
	ADDQ       $32, AX
	CMPQ       AX, DX
	JLT        block

	// Add up the sixteen lanes.
	VPADDD       Y1, Y0, Y0
	VEXTRACTI128 $1, Y0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0x4e, X0, X1
	VPADDD       X1, X0, X0
	VPSHUFD      $0xb1, X0, X1
	VPADDD       X1, X0, X0
	VMOVD        X0, (BX)

	ADDQ $4, BX
	ADDQ DX, SI
	DECQ CX
	JNZ  row
	VZEROUPPER
	RET
