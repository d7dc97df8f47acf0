package main

import (
	"fmt"
	"go/build"
	"go/constant"
	"go/importer"
	"go/token"
	"go/types"
	"go/version"
	"os/exec"
	"slices"
	"strings"
)

// knownReleases are those whose shapes of code this program has been tested on.
var knownReleases = []string{"go1.26", "go1.27"}

// A layout says where the runtime keeps what it knows about functions. Offsets and sizes are in bytes.
type layout struct {
	// The type pcHeader starts the tables.
	headerMagic uint32
	headerNames int

	// The type moduledata points at each table.
	moduleHeader, moduleNames, moduleUnits, moduleFiles, modulePCTables, moduleRecords, moduleIndex int
	moduleBuckets, moduleMinPC, moduleText, moduleFuncData, moduleTypes, moduleTypesEnd             int

	// The type functab is an entry of the index of records.
	indexSize, indexRecord int

	// The type _func is a function's record. The offsets of its PC tables and then of its data follow it.
	recordSize, recordEntry, recordName, recordArgs, recordDeferReturn, recordFrameSizes int
	recordFlags, recordPCTableCount, recordDataCount                                     int
	recordSource                                                                         []int // its file and lines

	// The type findfuncbucket leads from a range of PCs into the index.
	bucketSize, bucketPCs int

	stackTop, stackGuard int // in the type g
	uncheckedStack       int // the bytes below the guard that are kept for functions that do not check

	assemblyFlag  byte
	unknownArgs   uint32
	stackMapTable int   // which PC table chooses the pointer map
	lastData      int   // the last kind of a function's data that the runtime needs
	traceData     []int // the kinds of a function's data that only stack traces read

	types typeLayout
}

// toolchainLayout reads the layout from the source of the runtime, in the toolchain that the go command selects.
// That must be the release that linked the module.
func toolchainLayout(linkedBy string) (*layout, error) {
	linkedBy = withoutExperiments(linkedBy)
	if !slices.Contains(knownReleases, version.Lang(linkedBy)) {
		return nil, fmt.Errorf("the module was built by %q, but only the output of %s is known; set GOTOOLCHAIN to one of them",
			linkedBy, strings.Join(knownReleases, " and "))
	}
	output, err := exec.Command("go", "env", "GOVERSION", "GOROOT").Output()
	if err != nil {
		return nil, fmt.Errorf("go env: %w", err)
	}
	release, root, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if version.Compare(withoutExperiments(release), linkedBy) != 0 {
		return nil, fmt.Errorf("the module was built by %s, but the go command is %s; set GOTOOLCHAIN=%[1]s", linkedBy, release)
	}

	// The importer of source takes its settings from build.Default.
	settings := &build.Default
	settings.GOROOT, settings.GOOS, settings.GOARCH = root, "wasip1", "wasm"
	settings.CgoEnabled, settings.ToolTags = false, nil // the tags describe this machine
	source := runtimeSource{importer: importer.ForCompiler(token.NewFileSet(), "source", nil)}
	return source.layout()
}

// withoutExperiments cuts a release's name, such as "go1.26.8 X:nodwarf5", at its space.
func withoutExperiments(release string) string {
	release, _, _ = strings.Cut(release, " ")
	return release
}

// runtimeSource answers questions about the runtime's declarations. It keeps the first error.
type runtimeSource struct {
	importer types.Importer
	err      error
}

func (s *runtimeSource) layout() (*layout, error) {
	l := &layout{
		headerMagic: uint32(s.constant("CurrentPCLnTabMagic")),
		headerNames: s.offset("pcHeader", "funcnameOffset"),

		moduleHeader:   s.offset("moduledata", "pcHeader"),
		moduleNames:    s.offset("moduledata", "funcnametab"),
		moduleUnits:    s.offset("moduledata", "cutab"),
		moduleFiles:    s.offset("moduledata", "filetab"),
		modulePCTables: s.offset("moduledata", "pctab"),
		moduleRecords:  s.offset("moduledata", "pclntable"),
		moduleIndex:    s.offset("moduledata", "ftab"),
		moduleBuckets:  s.offset("moduledata", "findfunctab"),
		moduleMinPC:    s.offset("moduledata", "minpc"),
		moduleText:     s.offset("moduledata", "text"),
		moduleFuncData: s.offset("moduledata", "gofunc"),
		moduleTypes:    s.offset("moduledata", "types"),
		moduleTypesEnd: s.offset("moduledata", "etypes"),

		indexSize:   s.size("functab"),
		indexRecord: s.offset("functab", "funcoff"),

		recordSize:         s.size("_func"),
		recordEntry:        s.offset("_func", "entryOff"),
		recordName:         s.offset("_func", "nameOff"),
		recordArgs:         s.offset("_func", "args"),
		recordDeferReturn:  s.offset("_func", "deferreturn"),
		recordFrameSizes:   s.offset("_func", "pcsp"),
		recordFlags:        s.offset("_func", "flag"),
		recordPCTableCount: s.offset("_func", "npcdata"),
		recordDataCount:    s.offset("_func", "nfuncdata"),

		bucketSize: s.size("findfuncbucket"),
		bucketPCs:  s.constant("FuncTabBucketSize"),

		stackTop:       s.offset("g", "stack") + s.offset("stack", "hi"),
		stackGuard:     s.offset("g", "stackguard0"),
		uncheckedStack: s.constant("StackNosplitBase"),

		assemblyFlag:  byte(s.constant("FuncFlagAsm")),
		unknownArgs:   uint32(s.constant("ArgsSizeUnknown")),
		stackMapTable: s.constant("PCDATA_StackMapIndex"),
		lastData:      s.constant("FUNCDATA_OpenCodedDeferInfo"),

		types: s.typeLayout(),
	}
	for _, kind := range []string{"InlTree", "ArgInfo", "ArgLiveInfo", "WrapInfo"} {
		l.traceData = append(l.traceData, s.constant("FUNCDATA_"+kind))
	}
	for _, field := range []string{"pcfile", "pcln", "cuOffset", "startLine"} {
		l.recordSource = append(l.recordSource, s.offset("_func", field))
	}
	return l, s.err
}

var wasmSizes = types.SizesFor("gc", "wasm")

// lookUp finds a declaration of package runtime, or of internal/abi if its name starts with "abi.". It returns nil after an error.
func (s *runtimeSource) lookUp(name string) types.Object {
	if s.err != nil {
		return nil
	}
	path := "runtime"
	if rest, ok := strings.CutPrefix(name, "abi."); ok {
		path, name = "internal/abi", rest
	}
	pkg, err := s.importer.Import(path)
	if err != nil {
		s.err = err
		return nil
	}
	object := pkg.Scope().Lookup(name)
	if object == nil {
		s.err = fmt.Errorf("this release of Go has no %s.%s", path, name)
	}
	return object
}

func (s *runtimeSource) constant(name string) int {
	object, ok := s.lookUp("abi." + name).(*types.Const)
	if !ok {
		return 0
	}
	value, _ := constant.Int64Val(object.Val())
	return int(value)
}

func (s *runtimeSource) size(typeName string) int {
	object := s.lookUp(typeName)
	if object == nil {
		return 0
	}
	return int(wasmSizes.Sizeof(object.Type()))
}

func (s *runtimeSource) offset(typeName, fieldName string) int {
	object := s.lookUp(typeName)
	if object == nil {
		return 0
	}
	fields := slices.Collect(object.Type().Underlying().(*types.Struct).Fields())
	index := slices.IndexFunc(fields, func(field *types.Var) bool { return field.Name() == fieldName })
	if index < 0 {
		s.err = fmt.Errorf("in this release of Go, %s has no field %s", typeName, fieldName)
		return 0
	}
	return int(wasmSizes.Offsetsof(fields)[index])
}
