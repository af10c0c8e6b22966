#include "proto/schema/field.h"

static const struct {
    size_t size;
    const char *word;
} types[] = {
#define X(constant, storage, name, word) {sizeof(storage), word},
    PROTO_TYPES(X)
#undef X
};

const char *proto_type_name(proto_type type)
{
    return types[type].word;
}

size_t proto_value_size(const proto_field *field)
{
    return field->type == PROTO_RECORD ? field->record->fields.size : types[field->type].size;
}

size_t proto_element_width(proto_element element, int dims)
{
    switch (element) {
    case PROTO_OF_SCALARS:
    case PROTO_OF_IDS: break;
    case PROTO_OF_PAIRS: return 2;
    case PROTO_OF_VECS: return (size_t)dims;
    case PROTO_OF_QUATS: return 4;
    case PROTO_OF_BOXES: return 2 * (size_t)dims;
    case PROTO_OF_BALLS: return (size_t)dims + 1;
    }
    return 1;
}

const proto_field *proto_field_find(const proto_fields *fields, proto_text name)
{
    for (size_t i = 0; fields && i < fields->count; i++) {
        if (proto_text_equal(fields->items[i].name, name)) return &fields->items[i];
    }
    return NULL;
}

const proto_shape_form *proto_shape_form_find(proto_text name)
{
    for (size_t i = 0; i < proto_shape_form_count; i++) {
        if (proto_text_equal(proto_shape_forms[i].name, name)) return &proto_shape_forms[i];
    }
    return NULL;
}

const proto_shape_form *proto_shape_form_of(carom_shape_type type, int dims)
{
    for (size_t i = 0; i < proto_shape_form_count; i++) {
        const proto_shape_form *form = &proto_shape_forms[i];
        if (form->type == type && (!form->named_in || form->named_in == dims)) return form;
    }
    return NULL;
}
