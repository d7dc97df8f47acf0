// Package syntax parses WGSL into a tree of fixed-size nodes. Every node knows its first and last
// token, so a client can edit the source as text.
package syntax

// NodeID is an index into Tree.Nodes. Zero means no node.
type NodeID uint32

// Kind says what a node is, and so what its children are.
type Kind uint8

// The kinds of node, with their children. A plural is the head of a list linked by Node.Next.
const (
	_ Kind = iota

	Literal // Op: IntLiteral, FloatLiteral, KwTrue or KwFalse
	Ident   // A: template arguments
	Call    // A: an Ident; B: arguments
	Index   // A[B]
	Member  // A.Token
	Unary   // Op A
	Binary  // A Op B
	Paren   // (A)

	Block      // A: statements
	Attributed // A: attributes; B: the statement or block that they precede
	Assign     // A = B, or A Op= B with Op the binary operator; A is absent in "_ = B"
	Increment  // A++ if Op is Plus, A-- if Op is Minus
	CallStmt   // A: a Call
	If         // A: condition; B: block; C: the else block or If
	Switch     // A: selector; B: Cases; C: attributes of the body
	Case       // A: expressions and Defaults; B: block
	Default    //
	Loop       // A: a block whose last statement may be a Continuing
	Continuing // A: a block whose last statement may be a BreakIf
	For        // for (A; B; C) D
	While      // while B D
	Break      //
	BreakIf    // A: condition
	Continue   //
	Return     // A: value
	Discard    //

	// Declarations: Token is the name, A the attributes and B the type.
	Var      // C: initializer; D: template arguments
	Let      // C: initializer
	Const    // C: initializer
	Override // C: initializer
	Alias    //
	Struct   // C: Fields
	Field    //
	Func     // B: a Result; C: Params; D: block
	Param    //
	Result   // has no name

	ConstAssert // A: condition
	Attribute   // Token: its name; A: arguments
	Enable      // A: Idents
	Requires    // A: Idents
	Diagnostic  // A: the severity and the rule
)

// Node is one element of the tree.
type Node struct {
	Kind        Kind
	Op          TokenKind
	Token       TokenID // the name, operator or keyword that stands for the node
	First, Last TokenID // its extent; a statement includes its semicolon
	A, B, C, D  NodeID
	Next        NodeID
}

// Tree is a parsed source. Parsing again into the same Tree reuses its memory.
type Tree struct {
	Source string
	Tokens []Token // ends with EOF
	Nodes  []Node
	Decls  NodeID // the directives and module-scope declarations, in source order
	// Licences are the comments that start with /*!, which by convention must survive minifying.
	Licences []string

	// ReportsAll asks Parse, and the checker, to go on after a faulty declaration. Errors then has all that they found,
	// and Gaps the declarations that are missing from the tree.
	ReportsAll bool
	Errors     []*Error
	Gaps       []Gap

	names   Names
	pending []candidate
}

// NameCount returns a bound above every Name in the tree.
func (t *Tree) NameCount() int { return len(t.names.words) }

// Intern returns the Name of a word, which is a new one if the source lacks the word.
func (t *Tree) Intern(word string) Name { return t.names.Intern(word) }

// TokenText returns the text of a token.
func (t *Tree) TokenText(id TokenID) string {
	tok := &t.Tokens[id]
	return t.Source[tok.Start:tok.End]
}

// Name returns the name that a node declares or mentions.
func (t *Tree) Name(id NodeID) Name { return t.Tokens[t.Nodes[id].Token].Name }

// Word returns the text of a node's Token.
func (t *Tree) Word(id NodeID) string { return t.TokenText(t.Nodes[id].Token) }

// Span returns the byte offsets of a node's text.
func (t *Tree) Span(id NodeID) (start, end int) {
	n := &t.Nodes[id]
	return int(t.Tokens[n.First].Start), int(t.Tokens[n.Last].End)
}

// Text returns the source of a node.
//
//go:noinline
func (t *Tree) Text(id NodeID) string {
	start, end := t.Span(id)
	return t.Source[start:end]
}

// List ranges over the list that starts at head.
func (t *Tree) List(head NodeID) func(yield func(NodeID) bool) {
	return func(yield func(NodeID) bool) {
		for id := head; id != 0; id = t.Nodes[id].Next {
			if !yield(id) {
				return
			}
		}
	}
}

// Len counts the list that starts at head.
func (t *Tree) Len(head NodeID) (n int) {
	for ; head != 0; head = t.Nodes[head].Next {
		n++
	}
	return n
}

// Bare returns the node inside any parentheses or attributes.
func (t *Tree) Bare(id NodeID) NodeID {
	for {
		switch n := &t.Nodes[id]; n.Kind {
		case Paren:
			id = n.A
		case Attributed:
			id = n.B
		default:
			return id
		}
	}
}
