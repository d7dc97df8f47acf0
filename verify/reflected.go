package verify

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/shaderopt/shaderopt/reflect"
)

// InterfaceDifference describes the first reason why a host that was written for one shader would not work with another
// in the same language, if there is one. No run would show these, since the interpreter binds anything to anything,
// and looks only at the outputs that the first shader has.
func InterfaceDifference(a, b *reflect.Shader, options Options) string {
	descriptors := map[Binding][]string{} // that A declares
	for i := range a.Bindings {
		place := Binding{a.Bindings[i].Group, a.Bindings[i].Binding}
		descriptors[place] = append(descriptors[place], describeDescriptor(&a.Bindings[i]))
	}
	for i := range a.EntryPoints {
		first := &a.EntryPoints[i]
		name := cmp.Or(options.Renamed[first.Name], first.Name)
		j := slices.IndexFunc(b.EntryPoints, func(e reflect.EntryPoint) bool { return e.Name == name && e.Stage == first.Stage })
		if j < 0 || options.EntryPoint != "" && first.Name != options.EntryPoint {
			continue
		}
		second := &b.EntryPoints[j]
		difference := stageDifference(first, second)
		if options.WebGPU {
			difference = cmp.Or(difference, layoutDifference(first.BindGroupLayouts, second.BindGroupLayouts))
		} else {
			difference = cmp.Or(difference, descriptorDifference(descriptors, b, second.Bindings))
		}
		if difference != "" {
			return first.Name + ": " + difference
		}
	}
	return ""
}

// FeatureDifference names a feature that a device needs for the second shader alone, if there is one.
func FeatureDifference(a, b *reflect.Shader) string {
	for _, feature := range b.RequiredFeatures {
		if !slices.Contains(a.RequiredFeatures, feature) {
			return "only B needs the feature " + string(feature)
		}
	}
	return ""
}

// stageDifference finds an input or output that changes what is drawn just by being there.
func stageDifference(a, b *reflect.EntryPoint) string {
	isSampleIndex := func(v reflect.Variable) bool { return v.BuiltIn == "sample_index" }
	if slices.ContainsFunc(a.Inputs, isSampleIndex) != slices.ContainsFunc(b.Inputs, isSampleIndex) {
		return "only one of A and B takes sample_index, which makes it run for each sample"
	}
	for _, output := range b.Outputs {
		isSame := func(v reflect.Variable) bool { return placeOf(v) == placeOf(output) }
		isDrawn := b.Stage == "fragment" || output.BuiltIn == "clip_distances"
		if isDrawn && !slices.ContainsFunc(a.Outputs, isSame) {
			return "only B has the output " + placeOf(output)
		}
	}
	return ""
}

func placeOf(v reflect.Variable) string {
	if v.Location == nil {
		return v.BuiltIn
	}
	return "at location " + strconv.Itoa(int(*v.Location))
}

func describeBinding(group, binding uint32) string {
	return "group " + strconv.Itoa(int(group)) + ", binding " + strconv.Itoa(int(binding))
}

// layoutDifference compares what `layout: 'auto'` derives from two entry points. A bind group must fit it exactly.
func layoutDifference(a, b []reflect.GroupLayout) string {
	entriesOf := func(layouts []reflect.GroupLayout, group int) []reflect.LayoutEntry {
		if group < len(layouts) {
			return layouts[group].Entries
		}
		return nil
	}
	for group := range max(len(a), len(b)) {
		first, second := entriesOf(a, group), entriesOf(b, group)
		for i := range max(len(first), len(second)) {
			switch {
			case i == len(second) || i < len(first) && first[i].Binding < second[i].Binding:
				return "only A uses " + describeBinding(uint32(group), first[i].Binding)
			case i == len(first) || second[i].Binding < first[i].Binding:
				return "only B uses " + describeBinding(uint32(group), second[i].Binding)
			}
			x, y, place := &first[i], &second[i], describeBinding(uint32(group), first[i].Binding)
			if describeEntry(x) != describeEntry(y) {
				return place + " is " + describeEntry(x) + " in A, and " + describeEntry(y) + " in B"
			}
			if x.Buffer != nil && y.Buffer.MinBindingSize > x.Buffer.MinBindingSize {
				return "B needs a larger buffer at " + place
			}
		}
	}
	return ""
}

func describeEntry(e *reflect.LayoutEntry) string {
	switch {
	case e.Buffer != nil:
		return "a " + e.Buffer.Type + " buffer"
	case e.Sampler != nil:
		return "a " + e.Sampler.Type + " sampler"
	case e.Texture != nil && e.Texture.Multisampled:
		return "a multisampled " + e.Texture.SampleType + " texture"
	case e.Texture != nil:
		return "a " + string(e.Texture.ViewDimension) + " " + e.Texture.SampleType + " texture"
	case e.StorageTexture != nil:
		return "a " + e.StorageTexture.Access + " " + string(e.StorageTexture.ViewDimension) + " " + e.StorageTexture.Format + " texture"
	}
	return "an external texture"
}

// descriptorDifference finds a resource that B uses, and that fits none of A's descriptors at its binding. Vulkan's layouts are
// explicit, so B may use fewer.
func descriptorDifference(descriptors map[Binding][]string, b *reflect.Shader, used []int) string {
	for _, i := range used {
		r := &b.Bindings[i]
		known, own := descriptors[Binding{r.Group, r.Binding}], describeDescriptor(r)
		if len(known) == 0 {
			return "only B uses " + describeBinding(r.Group, r.Binding)
		}
		// A sampler may be half of a combined one.
		if r.Kind != reflect.Sampler && !slices.Contains(known, own) {
			return describeBinding(r.Group, r.Binding) + " is " + known[0] + " in A, and " + own + " in B"
		}
	}
	return ""
}

// describeDescriptor says what must be bound for a resource. Vulkan ignores whether an image is declared to hold depths.
func describeDescriptor(r *reflect.Binding) string {
	switch r.Kind {
	case reflect.Texture, reflect.CombinedSampler:
		shape, _, _ := strings.Cut(r.Type, "<")
		return "a " + strings.Replace(shape, "_depth", "", 1)
	case reflect.StorageTexture:
		shapeAndFormat, _, _ := strings.Cut(r.Type, ",")
		return "a " + strings.TrimSuffix(strings.Replace(shapeAndFormat, "<", " of ", 1), ">")
	case reflect.UniformBuffer, reflect.StorageBuffer:
		return "a " + string(r.Kind) + " buffer"
	}
	return "a resource of the kind " + string(r.Kind)
}
