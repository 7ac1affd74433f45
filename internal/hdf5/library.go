package hdf5

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"sync"
)

// Types of H5public.h and H5Ipublic.h. hid_t has had 64 bits since 1.10.
type (
	hid   int64
	herr  int32
	hsize uint64
)

// Values from the public headers.
const (
	defaults      hid   = 0           // H5P_DEFAULT, H5E_DEFAULT
	readOnly            = 0           // H5F_ACC_RDONLY
	readWrite           = 1           // H5F_ACC_RDWR
	exclusive           = 4           // H5F_ACC_EXCL
	scopeLocal          = 0           // H5F_SCOPE_LOCAL
	formatV18           = 1           // H5F_LIBVER_V18
	formatV110          = 2           // H5F_LIBVER_V110
	scalarSpace         = 0           // H5S_SCALAR
	selectSet           = 0           // H5S_SELECT_SET
	maxRank             = 32          // H5S_MAX_RANK
	utf8                = 1           // H5T_CSET_UTF8
	walkUpward          = 0           // H5E_WALK_UPWARD
	nameIndex           = 0           // H5_INDEX_NAME
	increasing          = 0           // H5_ITER_INC
	hardLink            = 0           // H5L_TYPE_HARD
	softLink            = 1           // H5L_TYPE_SOFT
	datasetID           = 5           // H5I_DATASET
	virtualLayout       = 3           // H5D_VIRTUAL
	integerClass        = 0           // H5T_INTEGER
	floatClass          = 1           // H5T_FLOAT
	stringClass         = 3           // H5T_STRING
	compoundClass       = 6           // H5T_COMPOUND
	unlimited     hsize = ^hsize(0)   // H5S_UNLIMITED
	variableWidth       = ^uintptr(0) // H5T_VARIABLE
)

// lib holds the library's functions and identifiers once Load has succeeded.
var lib struct {
	dontAtExit, open func() herr
	free             func(memory *byte) herr

	eSetAuto func(stack hid, report, data uintptr) herr
	eWalk    func(stack hid, direction int32, visit, data uintptr) herr

	pCreate     func(class hid) hid
	pBounds     func(list hid, low, high int32) herr
	pLocking    func(list hid, use, ignoreDisabled bool) herr
	pMetaBlock  func(list hid, size hsize) herr
	pDataBlock  func(list hid, size hsize) herr
	pChunk      func(list hid, rank int32, shape []hsize) herr
	pChunkOf    func(list hid, rank int32, shape []hsize) int32
	pFletcher   func(list hid) herr
	pTrackTimes func(list hid, track bool) herr
	pOnExternal func(list hid, visit, data uintptr) herr
	pLayout     func(list hid) int32
	pExternals  func(list hid) int32
	pFilters    func(list hid) int32
	pFilter     func(list hid, index uint32, flags *uint32, count *uintptr, values *uint32, size uintptr, name *byte, config *uint32) int32
	zAvailable  func(filter int32) int32

	fCreate    func(name string, flags uint32, creation, access hid) hid
	fOpen      func(name string, flags uint32, access hid) hid
	fBounds    func(file hid, low, high int32) herr
	fFlush     func(file hid, scope int32) herr
	fSize      func(file hid, size *hsize) herr
	fIncrement func(file hid, size hsize) herr

	gCreate func(file hid, name string, link, creation, access hid) hid
	oOpen   func(file hid, name string, access hid) hid
	oLink   func(object, file hid, name string, link, access hid) herr
	lExists func(group hid, name string, access hid) int32
	lVisit  func(group hid, index, order int32, visit, data uintptr) herr
	iType   func(object hid) int32

	sCreate       func(class int32) hid
	sCreateSimple func(rank int32, shape, limit []hsize) hid
	sShape        func(space hid, shape, limit []hsize) int32
	sPoints       func(space hid) int64
	sSelect       func(space hid, op int32, start, stride, count, block []hsize) herr

	tCopy     func(typ hid) hid
	tSize     func(typ hid, size uintptr) herr
	tCharset  func(typ hid, charset int32) herr
	tCreate   func(class int32, size uintptr) hid
	tInsert   func(typ hid, name string, offset uintptr, member hid) herr
	tClass    func(typ hid) int32
	tBytes    func(typ hid) uintptr
	tVariable func(typ hid) int32
	tMembers  func(typ hid) int32
	tIndex    func(typ hid, name string) int32
	tMember   func(typ hid, index uint32) hid

	aCreate func(object hid, name string, typ, space, creation, access hid) hid
	aWrite  func(attribute, typ hid, data *byte) herr
	aRead   func(attribute, typ hid, data *byte) herr
	aExists func(object hid, name string) int32
	aOpen   func(object hid, name string, access hid) hid
	aType   func(attribute hid) hid
	aSpace  func(attribute hid) hid

	dCreate     func(file, typ, space, creation, access hid) hid
	dOpen       func(file hid, name string, access hid) hid
	dSpace      func(set hid) hid
	dType       func(set hid) hid
	dCreation   func(set hid) hid
	dExtent     func(set hid, shape []hsize) herr
	dRead       transfer
	dWrite      transfer
	dWriteChunk func(set, options hid, filters uint32, offset []hsize, size uintptr, data *byte) herr

	aClose, dClose, fClose, oClose, pClose, sClose, tClose func(hid) herr

	fileAccess, datasetAccess, datasetCreation, groupCreation, cString hid
	types                                                              [len(typeSizes)]hid
	visitError, visitLink, refuseLink                                  uintptr
}

type transfer func(set, typ, memory, file, options hid, data *byte) herr

// functions maps each required symbol to the field of lib that it fills.
var functions = map[string]any{
	"H5dont_atexit":                &lib.dontAtExit,
	"H5open":                       &lib.open,
	"H5Eset_auto2":                 &lib.eSetAuto,
	"H5Ewalk2":                     &lib.eWalk,
	"H5Pcreate":                    &lib.pCreate,
	"H5Pset_libver_bounds":         &lib.pBounds,
	"H5Pset_meta_block_size":       &lib.pMetaBlock,
	"H5Pset_small_data_block_size": &lib.pDataBlock,
	"H5Pset_chunk":                 &lib.pChunk,
	"H5Pset_fletcher32":            &lib.pFletcher,
	"H5Pset_obj_track_times":       &lib.pTrackTimes,
	"H5Pclose":                     &lib.pClose,
	"H5Fcreate":                    &lib.fCreate,
	"H5Fopen":                      &lib.fOpen,
	"H5Fset_libver_bounds":         &lib.fBounds,
	"H5Fflush":                     &lib.fFlush,
	"H5Fget_filesize":              &lib.fSize,
	"H5Fincrement_filesize":        &lib.fIncrement,
	"H5Fclose":                     &lib.fClose,
	"H5Gcreate2":                   &lib.gCreate,
	"H5Oopen":                      &lib.oOpen,
	"H5Olink":                      &lib.oLink,
	"H5Oclose":                     &lib.oClose,
	"H5Screate":                    &lib.sCreate,
	"H5Screate_simple":             &lib.sCreateSimple,
	"H5Sget_simple_extent_dims":    &lib.sShape,
	"H5Sselect_hyperslab":          &lib.sSelect,
	"H5Sclose":                     &lib.sClose,
	"H5Tcopy":                      &lib.tCopy,
	"H5Tset_size":                  &lib.tSize,
	"H5Tset_cset":                  &lib.tCharset,
	"H5Tclose":                     &lib.tClose,
	"H5Acreate2":                   &lib.aCreate,
	"H5Awrite":                     &lib.aWrite,
	"H5Aclose":                     &lib.aClose,
	"H5Dcreate_anon":               &lib.dCreate,
	"H5Dopen2":                     &lib.dOpen,
	"H5Dget_space":                 &lib.dSpace,
	"H5Dset_extent":                &lib.dExtent,
	"H5Dread":                      &lib.dRead,
	"H5Dwrite":                     &lib.dWrite,
	"H5Dwrite_chunk":               &lib.dWriteChunk,
	"H5Dclose":                     &lib.dClose,

	"H5free_memory":                &lib.free,
	"H5Pset_elink_cb":              &lib.pOnExternal,
	"H5Lexists":                    &lib.lExists,
	"H5Pget_chunk":                 &lib.pChunkOf,
	"H5Pget_layout":                &lib.pLayout,
	"H5Pget_external_count":        &lib.pExternals,
	"H5Pget_nfilters":              &lib.pFilters,
	"H5Pget_filter2":               &lib.pFilter,
	"H5Zfilter_avail":              &lib.zAvailable,
	"H5Iget_type":                  &lib.iType,
	"H5Sget_simple_extent_npoints": &lib.sPoints,
	"H5Tcreate":                    &lib.tCreate,
	"H5Tinsert":                    &lib.tInsert,
	"H5Tget_class":                 &lib.tClass,
	"H5Tget_size":                  &lib.tBytes,
	"H5Tis_variable_str":           &lib.tVariable,
	"H5Tget_nmembers":              &lib.tMembers,
	"H5Tget_member_index":          &lib.tIndex,
	"H5Tget_member_type":           &lib.tMember,
	"H5Aread":                      &lib.aRead,
	"H5Aexists":                    &lib.aExists,
	"H5Aopen":                      &lib.aOpen,
	"H5Aget_type":                  &lib.aType,
	"H5Aget_space":                 &lib.aSpace,
	"H5Dget_type":                  &lib.dType,
	"H5Dget_create_plist":          &lib.dCreation,
}

// identifiers lists the library's global variables, which H5open sets.
var identifiers = map[string]*hid{
	"H5P_CLS_FILE_ACCESS_ID_g":    &lib.fileAccess,
	"H5P_CLS_DATASET_ACCESS_ID_g": &lib.datasetAccess,
	"H5P_CLS_DATASET_CREATE_ID_g": &lib.datasetCreation,
	"H5P_CLS_GROUP_CREATE_ID_g":   &lib.groupCreation,
	"H5T_C_S1_g":                  &lib.cString,
	"H5T_NATIVE_INT32_g":          &lib.types[Int32],
	"H5T_NATIVE_INT64_g":          &lib.types[Int64],
	"H5T_NATIVE_UINT32_g":         &lib.types[unsigned32],
	"H5T_NATIVE_UINT64_g":         &lib.types[unsigned64],
	"H5T_NATIVE_FLOAT_g":          &lib.types[Float32],
	"H5T_NATIVE_DOUBLE_g":         &lib.types[Float64],
}

const (
	libraryVariable = "WEFT_HDF5"
	installAdvice   = "install it (apt install libhdf5-dev, dnf install hdf5 or brew install hdf5), or set " +
		libraryVariable + " to the path of the library"
)

var load = sync.OnceValue(func() error {
	if name := os.Getenv(libraryVariable); name != "" {
		return loadFirst([]string{name})
	}
	return loadFirst(usualNames(runtime.GOOS))
})

// Load loads libhdf5, once. Its error says how to get the library.
func Load() error { return load() }

func loadFirst(names []string) error {
	var first error
	for _, name := range names {
		err := loadFile(name)
		if err == nil {
			return nil
		}
		if errors.Is(err, errors.ErrUnsupported) {
			return fmt.Errorf("cannot load the HDF5 library: %w", err)
		}
		if first == nil {
			first = err
		}
	}
	return fmt.Errorf("cannot load the HDF5 library (%w): %s", first, installAdvice)
}

// usualNames includes the versioned names, since the plain ones come only
// with a distribution's development package.
func usualNames(system string) []string {
	if system == "darwin" {
		return []string{"libhdf5.dylib", "/opt/homebrew/lib/libhdf5.dylib", "/usr/local/lib/libhdf5.dylib", "/opt/local/lib/libhdf5.dylib"}
	}
	var names []string
	for _, suffix := range []string{"", ".320", ".310", ".200", ".103"} {
		names = append(names, "libhdf5.so"+suffix, "libhdf5_serial.so"+suffix)
	}
	return names
}
