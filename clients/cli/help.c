/* Help, most of it read from the methods' schemas. */
#include <inttypes.h>
#include <stdio.h>

#include "cli.h"
#include "proto/schema/schema.h"

static const char usage[] =
    "Usage: carom-cli [OPTIONS] METHOD [WORLD] [JSON]   call a method; JSON of - is read from "
    "stdin\n"
    "       carom-cli [OPTIONS] import WORLD FILE       add a level from an editor's file\n"
    "       carom-cli [OPTIONS] dump WORLD FILE         save a world of any size; takes --history\n"
    "       carom-cli [OPTIONS] restore WORLD FILE      make a world from that; takes "
    "--[no-]durable\n"
    "       carom-cli [OPTIONS]                         a prompt, or commands from stdin\n"
    "       carom-cli help [METHOD | import | shape]\n"
    "\n"
    "Options:\n"
    "  --host HOST          the server's name or address (127.0.0.1)\n"
    "  --port PORT          its port (7733)\n"
    "  --unix PATH          its Unix socket, in place of those\n"
    "  --nodes LIST         or the nodes of a cluster: HOST:PORT,HOST:PORT,...\n"
    "  --token-file PATH    the file that holds the token ($CAROM_TOKEN_FILE)\n"
    "  --timeout SECONDS    how long to wait for each answer (30); 0 for no limit\n"
    "  --help, --version\n"
    "\n"
    "Example: carom-cli raycast arena '{\"origin\": [0, 0], \"dir\": [1, 0]}'\n";

static const char import_usage[] =
    "import WORLD FILE [OPTIONS]\n"
    "  Add a level as static bodies, all or nothing, and create the world if need be.\n"
    "  FILE is from Tiled (.tmx, .tmj, .json, .world) or LDtk (.ldtk), or is for a 3D world\n"
    "  (.gltf, .glb, .fbx, .obj).\n"
    "\n"
    "  --solid NAME       only this layer or node counts, and all in it is solid\n"
    "  --rule MATCH=JSON  import what matches with these body keys, or with null leave it out;\n"
    "                     MATCH is class:NAME, name:NAME, layer:NAME or property:NAME\n"
    "  --level NAME       only this level of an LDtk project\n"
    "  --tiles            make each tile layer one body whose cells can be edited\n"
    "  --scale S          multiply every coordinate by this (1)\n"
    "  --offset X,Y[,Z]   then add this\n"
    "  --first-id N       where the bodies' ids start (1000000000)\n"
    "  --layer BITS       the bodies' layer (1)\n"
    "\n"
    "  The first three may be repeated.\n";

static void print_default(const proto_field *field, const void *value)
{
    const float *reals = value;
    printf(" (default ");
    switch (field->type) {
    case PROTO_BOOL: printf("%s", *(const bool *)value ? "true" : "false"); break;
    case PROTO_INTEGER: printf("%" PRIu64, *(const uint64_t *)value); break;
    case PROTO_REAL:
    case PROTO_SCALE: printf("%.7g", reals[0]); break;
    case PROTO_QUAT: printf("[%g, %g, %g, %g]", reals[0], reals[1], reals[2], reals[3]); break;
    case PROTO_CHOICE: printf("\"%s\"", field->choices[*(const int *)value]); break;
    default: printf("%" PRIu32, *(const uint32_t *)value);
    }
    printf(")");
}

static void print_dims(unsigned flags)
{
    if (flags & PROTO_ONLY_2D) printf(" (2D)");
    if (flags & PROTO_ONLY_3D) printf(" (3D)");
}

static void print_fields(const proto_fields *fields, bool patches)
{
    for (size_t i = 0; i < fields->count; i++) {
        const proto_field *field = &fields->items[i];
        printf("  %-14s %-12s %s%s", field->name.data, proto_type_name(field->type),
               field->flags & PROTO_ARRAY ? "(an array) " : "", field->help);
        for (size_t word = 0; field->choices && field->choices[word]; word++) {
            printf("%s%s", word ? ", " : ": ", field->choices[word]);
        }
        print_dims(field->flags);
        if (field->presence == PROTO_REQUIRED) printf(" (required)");
        if (field->presence == PROTO_DEFAULTED && !(patches && field->body_key)) {
            print_default(field, (const char *)fields->defaults + field->offset);
        }
        printf("\n");
    }
}

static void print_result_type(const proto_field *result)
{
    const proto_record *record = result->record;
    if (record) {
        printf("%s{", result->flags & PROTO_ARRAY ? "an array of " : "");
        for (size_t i = 0; i < record->fields.count; i++) {
            const proto_field *key = &record->fields.items[i];
            const bool may_lack = key->flags & (PROTO_SOMETIMES | PROTO_ONLY_2D | PROTO_ONLY_3D);
            printf("%s%s%s", i ? ", " : "", key->name.data, may_lack ? "?" : "");
        }
        printf("}%s: ", result->flags & PROTO_SOMETIMES ? " or nil" : "");
    }
    printf("%s.\n", record && !result->help ? record->help : result->help);
}

static void print_shapes(void)
{
    printf(
        "A shape has a type and that type's keys, as in {\"type\": \"circle\", \"radius\": 2}.\n");
    for (size_t i = 0; i < proto_shape_form_count; i++) {
        const proto_shape_form *form = &proto_shape_forms[i];
        printf("\n%s", form->name.data);
        print_dims(form->flags);
        printf(": %s\n", form->help);
        print_fields(&form->fields, false);
    }
}

static void print_method(const proto_method *method)
{
    const char *name = method->name.data;
    const char *args = method->fields.required ? " JSON" : " [JSON]";
    printf("%s%s%s\n  %s.\n  Returns ", name, method->flags & PROTO_ON_WORLD ? " WORLD" : "",
           method->fields.count ? args : "", method->help);
    print_result_type(&method->result);
    for (const proto_mode *mode = method->modes; mode && mode->key; mode++) {
        printf("  With %s %s, ", mode->key, mode->word ? mode->word : "true");
        print_result_type(&mode->result);
    }
    if (method->fields.count) printf("\n");
    print_fields(&method->fields, method->patches);
    if (method == proto_methods[METHOD_DUMP]) {
        printf("\ndump WORLD FILE [--history]\n  The same to a file, or with - to stdout, at any "
               "size.\n");
    } else if (method == proto_methods[METHOD_RESTORE]) {
        printf("\nrestore WORLD FILE [--durable | --no-durable]\n  The same from a file, or with - "
               "from stdin.\n");
    }
}

int run_help(const char *topic)
{
    const proto_method *method = topic ? proto_method_find(proto_text_of(topic)) : NULL;
    if (!topic) {
        printf("%s\nMethods:\n", usage);
        for (size_t i = 0; i < METHOD_COUNT; i++) {
            printf("  %-14s %s\n", proto_methods[i]->name.data, proto_methods[i]->help);
        }
    } else if (method) {
        print_method(method);
    } else if (strcmp(topic, "import") == 0) {
        printf("%s", import_usage);
    } else if (strcmp(topic, "shape") == 0) {
        print_shapes();
    } else {
        complain("there is no help on \"%s\"; `help` lists the methods", topic);
        return EXIT_USAGE;
    }
    return EXIT_SUCCESS;
}
