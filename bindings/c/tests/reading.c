// What a backend reads of a tour has the right values.

#include "support.h"

static spv2ir_module tour;
static spv2ir_function entry_function;

static spv2ir_variable_info variable(size_t index, spv2ir_value *pointer) {
    spv2ir_variable_info info;
    OK(spv2ir_module_variable(tour, index, pointer));
    OK(spv2ir_variable_get(tour, *pointer, &info, sizeof info));
    return info;
}

static spv2ir_type_info type(spv2ir_type handle) {
    spv2ir_type_info info;
    OK(spv2ir_type_get(tour, handle, &info, sizeof info));
    return info;
}

static spv2ir_value_info value(spv2ir_value handle) {
    spv2ir_value_info info;
    OK(spv2ir_value_get(tour, handle, &info, sizeof info));
    return info;
}

static spv2ir_block_info block(size_t index) {
    spv2ir_block_info info;
    OK(spv2ir_function_block(tour, entry_function, index, &info, sizeof info));
    return info;
}

static void names_match_their_numbers(void) {
    spv2ir_op_info info;
    EQUAL(spv2ir_version(), SPV2IR_VERSION);
    EQUAL(spv2ir_op_name(SPV2IR_OP_TEX_FETCH), "tex_fetch");
    EQUAL(spv2ir_attr_key_name(SPV2IR_ATTR_KEY_XFB_STRIDE), "xfb_stride");
    EQUAL(spv2ir_stage_name(SPV2IR_STAGE_CALLABLE), "callable");
    OK(spv2ir_op_get(SPV2IR_OP_FMA, &info, sizeof info));
    CHECK(info.op_class == SPV2IR_OP_CLASS_ALU && info.operand_count == 3);
    CHECK(info.properties & SPV2IR_PROPERTIES_PURE);
}

static void entry_points_and_functions_are_described(void) {
    spv2ir_module_info whole;
    spv2ir_entry_point_info entry;
    OK(spv2ir_module_get(tour, &whole, sizeof whole));
    CHECK(whole.entry_point_count == 1 && whole.function_count == 2 && whole.variable_count == 5);
    CHECK(whole.environment == SPV2IR_ENVIRONMENT_SHADER);
    OK(spv2ir_module_entry_point(tour, 0, &entry, sizeof entry));
    EQUAL(entry.name, "main");
    CHECK(entry.stage == SPV2IR_STAGE_COMPUTE && entry.fast_math[1] == SPV2IR_NONE);
    CHECK(entry.workgroup_size[0] == 8 && entry.workgroup_size[1] == 2);
    entry_function = entry.function;

    spv2ir_inst_info call;
    spv2ir_function_info callee;
    spv2ir_type result;
    spv2ir_value param;
    find(tour, SPV2IR_OP_CALL, &call);
    OK(spv2ir_function_get(tour, call.callee, &callee, sizeof callee));
    EQUAL(callee.name, "twice");
    OK(spv2ir_function_result(tour, call.callee, 0, &result));
    OK(spv2ir_region_param(tour, callee.body, 0, &param));
    CHECK(value(param).kind == SPV2IR_VALUE_PARAM && value(param).region.id == callee.body.id);
    CHECK(value(param).type.id == result.id && type(result).scalar == SPV2IR_SCALAR_I32);
    CHECK(param.id <= whole.value_count);
}

static void variables_have_their_types_and_initializers(void) {
    spv2ir_value pointer, part;
    spv2ir_variable_info data = variable(0, &pointer), member;
    CHECK(data.set == 1 && data.binding == 2 && data.location == SPV2IR_NONE);
    CHECK(type(value(pointer).type).space == SPV2IR_SPACE_STORAGE);
    CHECK(type(data.type).length == 2 && type(data.type).struct_flags == SPV2IR_STRUCT_FLAGS_BLOCK);
    OK(spv2ir_type_member(tour, data.type, 1, &member, sizeof member));
    EQUAL(member.name, "values");
    spv2ir_type_info array = type(member.type);
    CHECK(member.offset == 16 && array.length == SPV2IR_NONE && array.stride == 4);
    CHECK(type(array.inner).scalar == SPV2IR_SCALAR_F32);

    spv2ir_variable_info table = variable(1, &pointer);
    const char *text;
    OK(spv2ir_type_text(tour, table.type, &text));
    EQUAL(text, "[2 x u32]");
    OK(spv2ir_constant_part(tour, table.initializer, 1, &part));
    CHECK(value(table.initializer).kind == SPV2IR_VALUE_AGGREGATE && value(part).bits == 6);

    CHECK(variable(3, &pointer).builtin == SPV2IR_BUILT_IN_LOCAL_INVOCATION_INDEX);
    spv2ir_type_info image = type(variable(4, &pointer).type);
    CHECK(image.kind == SPV2IR_TYPE_IMAGE && image.dim == SPV2IR_DIM_D2);
    CHECK(image.image_flags == SPV2IR_IMAGE_FLAGS_SAMPLED);
}

static void instructions_have_operands_roles_and_attributes(void) {
    spv2ir_inst_info info;
    spv2ir_value position, lod;
    spv2ir_attr attr;
    uint64_t bits;
    const char *text;
    spv2ir_inst fetch = find(tour, SPV2IR_OP_TEX_FETCH, &info);
    CHECK(info.roles == SPV2IR_ROLES_LOD && info.operand_count == 3 && info.result_count == 1);
    CHECK(value(info.result).components == 4 && value(info.result).inst.id == fetch.id);
    OK(spv2ir_inst_operand(tour, fetch, 1, &position));
    OK(spv2ir_constant_bits(tour, position, 1, &bits));
    CHECK(value(position).bits == 3 && bits == 4);
    CHECK(spv2ir_inst_find_operand(tour, fetch, SPV2IR_ROLES_BIAS, &lod) == SPV2IR_ERROR_INDEX);
    OK(spv2ir_inst_find_operand(tour, fetch, SPV2IR_ROLES_LOD, &lod));

    spv2ir_inst load = value(lod).inst;
    OK(spv2ir_inst_attr(tour, load, 0, &attr));
    OK(spv2ir_inst_find_attr(tour, load, SPV2IR_ATTR_KEY_ACCESS, &bits));
    CHECK(attr.key == SPV2IR_ATTR_KEY_ACCESS && attr.value == bits &&
          bits == SPV2IR_ACCESS_COHERENT);
    OK(spv2ir_inst_attr_text(tour, load, 0, &text));
    EQUAL(text, "access=coherent");
    OK(spv2ir_inst_text(tour, load, &text));
    EQUAL(text, "%count: i32 = load %first access=coherent");
}

static void regions_nest(void) {
    spv2ir_inst_info info;
    spv2ir_region region;
    spv2ir_region_info arm;
    spv2ir_inst loop = find(tour, SPV2IR_OP_LOOP, &info);
    CHECK(info.region_count == 2);
    OK(spv2ir_inst_region(tour, loop, 0, &region));
    OK(spv2ir_region_get(tour, region, &arm, sizeof arm));
    CHECK(arm.param_count == 2 && arm.construct.id == loop.id);
    OK(spv2ir_inst_region(tour, arm.first, 0, &region));
    OK(spv2ir_region_get(tour, region, &arm, sizeof arm));
    CHECK(arm.case_count == 2 && arm.cases[1] == 9 && !arm.is_default);
    OK(spv2ir_inst_get(tour, arm.last, &info, sizeof info));
    CHECK(info.op == SPV2IR_OP_EXIT && info.target.id == loop.id && SPV2IR_IS_NULL(info.next));
}

static void blocks_have_phis_and_the_copies_that_swap_them(void) {
    spv2ir_block_info entry = block(0), header = block(entry.next);
    CHECK(entry.terminator == SPV2IR_TERMINATOR_JUMP && entry.immediate_dominator == SIZE_MAX);
    CHECK(header.phi_count == 2 && header.predecessor_count == 2 && header.loop_depth == 1);
    CHECK(header.terminator == SPV2IR_TERMINATOR_SWITCH && header.selector.id == header.phis[0].id);
    CHECK(header.case_count == 2 && header.cases[0].value == 7 &&
          header.cases[0].block != header.next);
    CHECK(header.predecessors[0] == 0 && header.phi_sources[1].id == header.phis[1].id);
    spv2ir_block_info latch = block(header.predecessors[1]);
    CHECK(latch.copy_count == 3 && latch.loop_header == entry.next);
    CHECK(SPV2IR_IS_NULL(latch.copies[0].to) && SPV2IR_IS_NULL(latch.copies[2].from));

    spv2ir_move steps[3] = {{1, 2}, {2, 1}};
    const spv2ir_move swap[3] = {{SPV2IR_NONE, 1}, {1, 2}, {2, SPV2IR_NONE}};
    size_t count;
    OK(spv2ir_order_copies(steps, 2, steps, &count));
    CHECK(count == 3 && memcmp(steps, swap, sizeof swap) == 0);
}

static void divergence_liveness_and_usage_are_found(void) {
    spv2ir_inst_info lane, member, fetch;
    bool is_uniform;
    find(tour, SPV2IR_OP_LOAD, &lane);
    find(tour, SPV2IR_OP_MEMBER, &member);
    find(tour, SPV2IR_OP_TEX_FETCH, &fetch);
    CHECK(spv2ir_value_is_uniform(tour, lane.result, &is_uniform) == SPV2IR_OK && !is_uniform);
    CHECK(spv2ir_value_is_uniform(tour, member.result, &is_uniform) == SPV2IR_OK && is_uniform);

    spv2ir_liveness_info live;
    spv2ir_live_range range;
    size_t count;
    OK(spv2ir_function_block_count(tour, entry_function, &count));
    OK(spv2ir_function_liveness(tour, entry_function, 0, &live, sizeof live));
    CHECK(live.live_in_count == 0 && live.live_out_count == 3);
    CHECK(live.live_out[2].id == fetch.result.id);
    OK(spv2ir_value_live_range(tour, entry_function, fetch.result, &range));
    CHECK(range.first == 0 && range.last == count - 1);

    spv2ir_usage_info usage;
    spv2ir_value pointer;
    uint64_t offset;
    OK(spv2ir_usage_get(tour, 0, &usage, sizeof usage));
    CHECK(usage.shared_size == 32 && usage.function_count == 2 && usage.variable_count == 4);
    variable(0, &pointer);
    CHECK(usage.variables[0].id == pointer.id && usage.uses[0] == SPV2IR_USES_READ);
    CHECK(usage.inputs_read.builtin_count == 1 && usage.outputs_written.run_count == 0);
    CHECK(usage.inputs_read.builtins[0] == SPV2IR_BUILT_IN_LOCAL_INVOCATION_INDEX);
    CHECK(spv2ir_usage_offset(tour, 0, pointer, &offset) == SPV2IR_ERROR_INDEX);
    variable(2, &pointer);
    CHECK(spv2ir_usage_offset(tour, 0, pointer, &offset) == SPV2IR_OK && offset == 0);
}

static void reflection_outlives_its_module(void) {
    spv2ir_module quad = translate_file(QUAD);
    spv2ir_reflection reflection;
    spv2ir_reflected_entry_point entry;
    spv2ir_reflected_descriptor view;
    spv2ir_reflected_variable corner;
    spv2ir_reflected_constant scale;
    OK(spv2ir_reflect(quad, &reflection, NULL));
    OK(spv2ir_module_destroy(quad));
    OK(spv2ir_reflection_entry_point(reflection, 0, &entry, sizeof entry));
    CHECK(entry.stage == SPV2IR_STAGE_VERTEX && entry.push_constants_end == 0);
    OK(spv2ir_reflection_descriptor(reflection, 0, 0, &view, sizeof view));
    CHECK(view.kind == SPV2IR_DESCRIPTOR_UNIFORM_BUFFER && view.binding == 1 && view.size == 8);
    OK(spv2ir_reflection_variable(reflection, 0, SPV2IR_SPACE_INPUT, 0, &corner, sizeof corner));
    CHECK(corner.location == 0 && corner.scalar == SPV2IR_SCALAR_F32 && corner.components == 2);
    OK(spv2ir_reflection_constant(reflection, 0, &scale, sizeof scale));
    CHECK(scale.id == 0 && scale.size == 4 && scale.real == 1.0);
    OK(spv2ir_reflection_destroy(reflection));
}

int main(void) {
    tour = parse(TOUR);
    names_match_their_numbers();
    entry_points_and_functions_are_described();
    variables_have_their_types_and_initializers();
    instructions_have_operands_roles_and_attributes();
    regions_nest();
    blocks_have_phis_and_the_copies_that_swap_them();
    divergence_liveness_and_usage_are_found();
    reflection_outlives_its_module();
    OK(spv2ir_module_destroy(tour));
    return 0;
}
