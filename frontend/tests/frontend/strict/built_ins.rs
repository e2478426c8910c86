use super::{COMPUTE, VULKAN, check, check_variable, entry};

/// A capability, and a stage, storage class and type that suit a built-in. Then come its rules for
/// the stage (unless any will do), for the storage class and for the type.
const USUAL: &str = "
    FragmentBarycentricKHR Fragment Input v3f32 VUID-BaryCoordKHR-BaryCoordKHR-04154
        VUID-BaryCoordKHR-BaryCoordKHR-04155 VUID-BaryCoordKHR-BaryCoordKHR-04156
    Shader Fragment Input v2f32 VUID-BaryCoordNoPerspAMD-BaryCoordNoPerspAMD-04157
        VUID-BaryCoordNoPerspAMD-BaryCoordNoPerspAMD-04158
        VUID-BaryCoordNoPerspAMD-BaryCoordNoPerspAMD-04159
    Shader Fragment Input v2f32 VUID-BaryCoordNoPerspCentroidAMD-BaryCoordNoPerspCentroidAMD-04163
        VUID-BaryCoordNoPerspCentroidAMD-BaryCoordNoPerspCentroidAMD-04164
        VUID-BaryCoordNoPerspCentroidAMD-BaryCoordNoPerspCentroidAMD-04165
    FragmentBarycentricKHR Fragment Input v3f32 VUID-BaryCoordNoPerspKHR-BaryCoordNoPerspKHR-04160
        VUID-BaryCoordNoPerspKHR-BaryCoordNoPerspKHR-04161
        VUID-BaryCoordNoPerspKHR-BaryCoordNoPerspKHR-04162
    Shader Fragment Input v2f32 VUID-BaryCoordNoPerspSampleAMD-BaryCoordNoPerspSampleAMD-04166
        VUID-BaryCoordNoPerspSampleAMD-BaryCoordNoPerspSampleAMD-04167
        VUID-BaryCoordNoPerspSampleAMD-BaryCoordNoPerspSampleAMD-04168
    Shader Fragment Input v3f32 VUID-BaryCoordPullModelAMD-BaryCoordPullModelAMD-04169
        VUID-BaryCoordPullModelAMD-BaryCoordPullModelAMD-04170
        VUID-BaryCoordPullModelAMD-BaryCoordPullModelAMD-04171
    Shader Fragment Input v2f32 VUID-BaryCoordSmoothAMD-BaryCoordSmoothAMD-04172
        VUID-BaryCoordSmoothAMD-BaryCoordSmoothAMD-04173
        VUID-BaryCoordSmoothAMD-BaryCoordSmoothAMD-04174
    Shader Fragment Input v2f32 VUID-BaryCoordSmoothCentroidAMD-BaryCoordSmoothCentroidAMD-04175
        VUID-BaryCoordSmoothCentroidAMD-BaryCoordSmoothCentroidAMD-04176
        VUID-BaryCoordSmoothCentroidAMD-BaryCoordSmoothCentroidAMD-04177
    Shader Fragment Input v2f32 VUID-BaryCoordSmoothSampleAMD-BaryCoordSmoothSampleAMD-04178
        VUID-BaryCoordSmoothSampleAMD-BaryCoordSmoothSampleAMD-04179
        VUID-BaryCoordSmoothSampleAMD-BaryCoordSmoothSampleAMD-04180
    DrawParameters Vertex Input u32 VUID-BaseInstance-BaseInstance-04181
        VUID-BaseInstance-BaseInstance-04182 VUID-BaseInstance-BaseInstance-04183
    DrawParameters Vertex Input u32 VUID-BaseVertex-BaseVertex-04184
        VUID-BaseVertex-BaseVertex-04185 VUID-BaseVertex-BaseVertex-04186
    CoreBuiltinsARM GLCompute Input u32 VUID-CoreCountARM-CoreCountARM-07595
        VUID-CoreCountARM-CoreCountARM-07596
    CoreBuiltinsARM GLCompute Input u32 VUID-CoreIDARM-CoreIDARM-07599
        VUID-CoreIDARM-CoreIDARM-07600
    CoreBuiltinsARM GLCompute Input u32 VUID-CoreMaxIDARM-CoreMaxIDARM-07597
        VUID-CoreMaxIDARM-CoreMaxIDARM-07598
    RayCullMaskKHR IntersectionKHR Input u32 VUID-CullMaskKHR-CullMaskKHR-06735
        VUID-CullMaskKHR-CullMaskKHR-06736 VUID-CullMaskKHR-CullMaskKHR-06737
    RayTracingMotionBlurNV IntersectionKHR Input f32 VUID-CurrentRayTimeNV-CurrentRayTimeNV-04942
        VUID-CurrentRayTimeNV-CurrentRayTimeNV-04943 VUID-CurrentRayTimeNV-CurrentRayTimeNV-04944
    DeviceGroup GLCompute Input u32 VUID-DeviceIndex-DeviceIndex-04205
        VUID-DeviceIndex-DeviceIndex-04206
    DrawParameters Vertex Input u32 VUID-DrawIndex-DrawIndex-04207 VUID-DrawIndex-DrawIndex-04208
        VUID-DrawIndex-DrawIndex-04209
    Shader Fragment Input v4f32 VUID-FragCoord-FragCoord-04210 VUID-FragCoord-FragCoord-04211
        VUID-FragCoord-FragCoord-04212
    FragmentDensityEXT Fragment Input u32 VUID-FragInvocationCountEXT-FragInvocationCountEXT-04217
        VUID-FragInvocationCountEXT-FragInvocationCountEXT-04218
        VUID-FragInvocationCountEXT-FragInvocationCountEXT-04219
    FragmentDensityEXT Fragment Input v2u32 VUID-FragSizeEXT-FragSizeEXT-04220
        VUID-FragSizeEXT-FragSizeEXT-04221 VUID-FragSizeEXT-FragSizeEXT-04222
    StencilExportEXT Fragment Output u32 VUID-FragStencilRefEXT-FragStencilRefEXT-04223
        VUID-FragStencilRefEXT-FragStencilRefEXT-04224
        VUID-FragStencilRefEXT-FragStencilRefEXT-04225
    Shader Fragment Input bool VUID-FrontFacing-FrontFacing-04229 VUID-FrontFacing-FrontFacing-04230
        VUID-FrontFacing-FrontFacing-04231
    FragmentFullyCoveredEXT Fragment Input bool VUID-FullyCoveredEXT-FullyCoveredEXT-04232
        VUID-FullyCoveredEXT-FullyCoveredEXT-04233 VUID-FullyCoveredEXT-FullyCoveredEXT-04234
    Shader GLCompute Input v3u32 VUID-GlobalInvocationId-GlobalInvocationId-04236
        VUID-GlobalInvocationId-GlobalInvocationId-04237
        VUID-GlobalInvocationId-GlobalInvocationId-04238
    Shader Fragment Input bool VUID-HelperInvocation-HelperInvocation-04239
        VUID-HelperInvocation-HelperInvocation-04240 VUID-HelperInvocation-HelperInvocation-04241
    RayTracingKHR AnyHitKHR Input u32 VUID-HitKindKHR-HitKindKHR-04242
        VUID-HitKindKHR-HitKindKHR-04243 VUID-HitKindKHR-HitKindKHR-04244
    RayTracingNV AnyHitKHR Input f32 VUID-HitTNV-HitTNV-04245 VUID-HitTNV-HitTNV-04246
        VUID-HitTNV-HitTNV-04247
    RayTracingPositionFetchKHR AnyHitKHR Input a3v3f32
        VUID-HitTriangleVertexPositionsKHR-HitTriangleVertexPositionsKHR-08747
        VUID-HitTriangleVertexPositionsKHR-HitTriangleVertexPositionsKHR-08748
        VUID-HitTriangleVertexPositionsKHR-HitTriangleVertexPositionsKHR-08749
    RayTracingKHR IntersectionKHR Input u32 VUID-IncomingRayFlagsKHR-IncomingRayFlagsKHR-04248
        VUID-IncomingRayFlagsKHR-IncomingRayFlagsKHR-04249
        VUID-IncomingRayFlagsKHR-IncomingRayFlagsKHR-04250
    RayTracingKHR IntersectionKHR Input u32 VUID-InstanceCustomIndexKHR-InstanceCustomIndexKHR-04251
        VUID-InstanceCustomIndexKHR-InstanceCustomIndexKHR-04252
        VUID-InstanceCustomIndexKHR-InstanceCustomIndexKHR-04253
    Shader IntersectionKHR Input u32 VUID-InstanceId-InstanceId-04254
        VUID-InstanceId-InstanceId-04255 VUID-InstanceId-InstanceId-04256
    Shader Vertex Input u32 VUID-InstanceIndex-InstanceIndex-04263
        VUID-InstanceIndex-InstanceIndex-04264 VUID-InstanceIndex-InstanceIndex-04265
    Geometry TessellationControl Input u32 VUID-InvocationId-InvocationId-04257
        VUID-InvocationId-InvocationId-04258 VUID-InvocationId-InvocationId-04259
    RayTracingKHR RayGenerationKHR Input v3u32 VUID-LaunchIdKHR-LaunchIdKHR-04266
        VUID-LaunchIdKHR-LaunchIdKHR-04267 VUID-LaunchIdKHR-LaunchIdKHR-04268
    RayTracingKHR RayGenerationKHR Input v3u32 VUID-LaunchSizeKHR-LaunchSizeKHR-04269
        VUID-LaunchSizeKHR-LaunchSizeKHR-04270 VUID-LaunchSizeKHR-LaunchSizeKHR-04271
    Shader GLCompute Input v3u32 VUID-LocalInvocationId-LocalInvocationId-04281
        VUID-LocalInvocationId-LocalInvocationId-04282
        VUID-LocalInvocationId-LocalInvocationId-04283
    Shader GLCompute Input u32 VUID-LocalInvocationIndex-LocalInvocationIndex-04284
        VUID-LocalInvocationIndex-LocalInvocationIndex-04285
        VUID-LocalInvocationIndex-LocalInvocationIndex-04286
    MeshShadingNV MeshNV Input u32 VUID-MeshViewCountNV-MeshViewCountNV-04287
        VUID-MeshViewCountNV-MeshViewCountNV-04288 VUID-MeshViewCountNV-MeshViewCountNV-04289
    MeshShadingNV MeshNV Input a1u32 VUID-MeshViewIndicesNV-MeshViewIndicesNV-04290
        VUID-MeshViewIndicesNV-MeshViewIndicesNV-04291
        VUID-MeshViewIndicesNV-MeshViewIndicesNV-04292
    GroupNonUniform GLCompute Input u32 VUID-NumSubgroups-NumSubgroups-04293
        VUID-NumSubgroups-NumSubgroups-04294 VUID-NumSubgroups-NumSubgroups-04295
    Shader GLCompute Input v3u32 VUID-NumWorkgroups-NumWorkgroups-04296
        VUID-NumWorkgroups-NumWorkgroups-04297 VUID-NumWorkgroups-NumWorkgroups-04298
    RayTracingKHR IntersectionKHR Input v3f32 VUID-ObjectRayDirectionKHR-ObjectRayDirectionKHR-04299
        VUID-ObjectRayDirectionKHR-ObjectRayDirectionKHR-04300
        VUID-ObjectRayDirectionKHR-ObjectRayDirectionKHR-04301
    RayTracingKHR IntersectionKHR Input v3f32 VUID-ObjectRayOriginKHR-ObjectRayOriginKHR-04302
        VUID-ObjectRayOriginKHR-ObjectRayOriginKHR-04303
        VUID-ObjectRayOriginKHR-ObjectRayOriginKHR-04304
    RayTracingKHR IntersectionKHR Input m4v3f32 VUID-ObjectToWorldKHR-ObjectToWorldKHR-04305
        VUID-ObjectToWorldKHR-ObjectToWorldKHR-04306 VUID-ObjectToWorldKHR-ObjectToWorldKHR-04307
    Tessellation TessellationControl Input u32 VUID-PatchVertices-PatchVertices-04308
        VUID-PatchVertices-PatchVertices-04309 VUID-PatchVertices-PatchVertices-04310
    Shader Fragment Input v2f32 VUID-PointCoord-PointCoord-04311 VUID-PointCoord-PointCoord-04312
        VUID-PointCoord-PointCoord-04313
    MeshShadingNV MeshNV Output u32 VUID-PrimitiveCountNV-PrimitiveCountNV-04327
        VUID-PrimitiveCountNV-PrimitiveCountNV-04328 VUID-PrimitiveCountNV-PrimitiveCountNV-04329
    MeshShadingNV MeshNV Output a1u32 VUID-PrimitiveIndicesNV-PrimitiveIndicesNV-04338
        VUID-PrimitiveIndicesNV-PrimitiveIndicesNV-04339
        VUID-PrimitiveIndicesNV-PrimitiveIndicesNV-04340
    FragmentShadingRateKHR Vertex Output u32
        VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-04484
        VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-04485
        VUID-PrimitiveShadingRateKHR-PrimitiveShadingRateKHR-04486
    RayTracingKHR IntersectionKHR Input u32 VUID-RayGeometryIndexKHR-RayGeometryIndexKHR-04345
        VUID-RayGeometryIndexKHR-RayGeometryIndexKHR-04346
        VUID-RayGeometryIndexKHR-RayGeometryIndexKHR-04347
    RayTracingKHR IntersectionKHR Input f32 VUID-RayTmaxKHR-RayTmaxKHR-04348
        VUID-RayTmaxKHR-RayTmaxKHR-04349 VUID-RayTmaxKHR-RayTmaxKHR-04350
    RayTracingKHR IntersectionKHR Input f32 VUID-RayTminKHR-RayTminKHR-04351
        VUID-RayTminKHR-RayTminKHR-04352 VUID-RayTminKHR-RayTminKHR-04353
    ShaderSMBuiltinsNV GLCompute Input u32 VUID-SMCountNV-SMCountNV-04363
        VUID-SMCountNV-SMCountNV-04364
    ShaderSMBuiltinsNV GLCompute Input u32 VUID-SMIDNV-SMIDNV-04365 VUID-SMIDNV-SMIDNV-04366
    SampleRateShading Fragment Input u32 VUID-SampleId-SampleId-04354 VUID-SampleId-SampleId-04355
        VUID-SampleId-SampleId-04356
    Shader Fragment Input a1u32 VUID-SampleMask-SampleMask-04357 VUID-SampleMask-SampleMask-04358
        VUID-SampleMask-SampleMask-04359
    SampleRateShading Fragment Input v2f32 VUID-SamplePosition-SamplePosition-04360
        VUID-SamplePosition-SamplePosition-04361 VUID-SamplePosition-SamplePosition-04362
    FragmentShadingRateKHR Fragment Input u32 VUID-ShadingRateKHR-ShadingRateKHR-04490
        VUID-ShadingRateKHR-ShadingRateKHR-04491 VUID-ShadingRateKHR-ShadingRateKHR-04492
    GroupNonUniformBallot GLCompute Input v4u32 VUID-SubgroupEqMask-SubgroupEqMask-04370
        VUID-SubgroupEqMask-SubgroupEqMask-04371
    GroupNonUniformBallot GLCompute Input v4u32 VUID-SubgroupGeMask-SubgroupGeMask-04372
        VUID-SubgroupGeMask-SubgroupGeMask-04373
    GroupNonUniformBallot GLCompute Input v4u32 VUID-SubgroupGtMask-SubgroupGtMask-04374
        VUID-SubgroupGtMask-SubgroupGtMask-04375
    GroupNonUniform GLCompute Input u32 VUID-SubgroupId-SubgroupId-04367
        VUID-SubgroupId-SubgroupId-04368 VUID-SubgroupId-SubgroupId-04369
    GroupNonUniformBallot GLCompute Input v4u32 VUID-SubgroupLeMask-SubgroupLeMask-04376
        VUID-SubgroupLeMask-SubgroupLeMask-04377
    GroupNonUniform GLCompute Input u32
        VUID-SubgroupLocalInvocationId-SubgroupLocalInvocationId-04380
        VUID-SubgroupLocalInvocationId-SubgroupLocalInvocationId-04381
    GroupNonUniformBallot GLCompute Input v4u32 VUID-SubgroupLtMask-SubgroupLtMask-04378
        VUID-SubgroupLtMask-SubgroupLtMask-04379
    GroupNonUniform GLCompute Input u32 VUID-SubgroupSize-SubgroupSize-04382
        VUID-SubgroupSize-SubgroupSize-04383
    MeshShadingNV TaskNV Output u32 VUID-TaskCountNV-TaskCountNV-04384
        VUID-TaskCountNV-TaskCountNV-04385 VUID-TaskCountNV-TaskCountNV-04386
    Tessellation TessellationEvaluation Input v3f32 VUID-TessCoord-TessCoord-04387
        VUID-TessCoord-TessCoord-04388 VUID-TessCoord-TessCoord-04389
    Shader Vertex Input u32 VUID-VertexIndex-VertexIndex-04398 VUID-VertexIndex-VertexIndex-04399
        VUID-VertexIndex-VertexIndex-04400
    MultiView Vertex Input u32 VUID-ViewIndex-ViewIndex-04401 VUID-ViewIndex-ViewIndex-04402
        VUID-ViewIndex-ViewIndex-04403
    ShaderViewportMaskNV Vertex Output a1u32 VUID-ViewportMaskNV-ViewportMaskNV-04409
        VUID-ViewportMaskNV-ViewportMaskNV-04410 VUID-ViewportMaskNV-ViewportMaskNV-04411
    PerViewAttributesNV Vertex Output a1u32 VUID-ViewportMaskPerViewNV-ViewportMaskPerViewNV-04412
        VUID-ViewportMaskPerViewNV-ViewportMaskPerViewNV-04413
        VUID-ViewportMaskPerViewNV-ViewportMaskPerViewNV-04414
    CoreBuiltinsARM GLCompute Input u32 VUID-WarpIDARM-WarpIDARM-07603
        VUID-WarpIDARM-WarpIDARM-07604
    ShaderSMBuiltinsNV GLCompute Input u32 VUID-WarpIDNV-WarpIDNV-04420 VUID-WarpIDNV-WarpIDNV-04421
    CoreBuiltinsARM GLCompute Input u32 VUID-WarpMaxIDARM-WarpMaxIDARM-07601
        VUID-WarpMaxIDARM-WarpMaxIDARM-07602
    ShaderSMBuiltinsNV GLCompute Input u32 VUID-WarpsPerSMNV-WarpsPerSMNV-04418
        VUID-WarpsPerSMNV-WarpsPerSMNV-04419
    Shader GLCompute Input v3u32 VUID-WorkgroupId-WorkgroupId-04422
        VUID-WorkgroupId-WorkgroupId-04423 VUID-WorkgroupId-WorkgroupId-04424
    RayTracingKHR IntersectionKHR Input v3f32 VUID-WorldRayDirectionKHR-WorldRayDirectionKHR-04428
        VUID-WorldRayDirectionKHR-WorldRayDirectionKHR-04429
        VUID-WorldRayDirectionKHR-WorldRayDirectionKHR-04430
    RayTracingKHR IntersectionKHR Input v3f32 VUID-WorldRayOriginKHR-WorldRayOriginKHR-04431
        VUID-WorldRayOriginKHR-WorldRayOriginKHR-04432
        VUID-WorldRayOriginKHR-WorldRayOriginKHR-04433
    RayTracingKHR IntersectionKHR Input m4v3f32 VUID-WorldToObjectKHR-WorldToObjectKHR-04434
        VUID-WorldToObjectKHR-WorldToObjectKHR-04435 VUID-WorldToObjectKHR-WorldToObjectKHR-04436
";

/// The built-ins whose rules spirv-val does not check.
const BEYOND_SPIRV_VAL: &[&str] = &[
    "AMD",
    "MeshView",
    "TaskCount",
    "PrimitiveCount",
    "IndicesNV",
    "ViewportMask",
    "CurrentRayTime",
];

#[test]
fn a_built_in_has_its_stages_class_and_type() {
    let words: Vec<_> = USUAL.split_whitespace().collect();
    let is_rule = |word: &str| word.starts_with("VUID");
    for row in words.chunk_by(|a, b| !is_rule(a) || is_rule(b)) {
        let [capability, stage, class, ty, ref of_stage @ .., of_class, of_type] = *row else {
            panic!("{row:?}")
        };
        let name = of_type.split('-').nth(1).unwrap();
        let mut common = format!("OpCapability {capability}; OpDecorate %v BuiltIn {name}");

        if name.ends_with("AMD") {
            common += "; OpExtension \"SPV_AMD_shader_explicit_vertex_parameter\"";
        }
        let flat =
            if (stage, class) == ("Fragment", "Input") { "; OpDecorate %v Flat" } else { "" };
        let other = match (stage, class) {
            ("GLCompute" | "Fragment", _) => "Vertex",
            (_, "Output") => "Fragment",
            _ => "GLCompute",
        };
        let is_beyond = BEYOND_SPIRV_VAL.iter().any(|part| name.contains(part));
        let warns = if is_beyond { "warns " } else { "" };
        // Translation itself refuses the wrong type, unless nothing lists or uses the variable.
        let unused = format!(
            "{ty}; #Version: 1.5; %w = OpVariable %Private.f64 Private; OpDecorate %w BuiltIn {name}"
        );
        let wrong_type = if is_beyond { &unused } else { "m2v2f32" };
        let mut cases = format!(
            "valid: {stage} {class} {ty}{flat}
             {warns}{of_class}: {stage} Private {ty}
             {warns}{of_type}: {stage} {class} {wrong_type}"
        );
        cases.extend(of_stage.iter().map(|vuid| format!("\n{warns}{vuid}: {other} {class} {ty}")));
        check_variable(&common, &cases);
    }
}

/// Each group of cases starts with the name of the built-in that `%v` is.
#[track_caller]
fn check_built_ins(common: &str, groups: &str) {
    for group in groups.trim().split("\n\n") {
        let (name, cases) = group.trim().split_once('\n').unwrap();
        check_variable(&format!("{common}; OpDecorate %v BuiltIn {name}"), cases);
    }
}

#[test]
fn a_vertex_passes_forward_through_the_stages() {
    check_built_ins(
        "OpCapability {ClipDistance CullDistance PerViewAttributesNV}",
        "Position
         valid: Vertex Output v4f32
         valid: Geometry Input a1v4f32
         VUID-Position-Position-04318: Fragment Input v4f32
         VUID-Position-Position-04319: Vertex Input v4f32
         VUID-Position-Position-04320: Geometry Private v4f32
         VUID-Position-Position-04321: Vertex Output v3f32

         PointSize
         VUID-PointSize-PointSize-04314: Fragment Input f32
         VUID-PointSize-PointSize-04315: Vertex Input f32
         VUID-PointSize-PointSize-04316: Geometry Private f32
         VUID-PointSize-PointSize-04317: Vertex Output u32

         ClipDistance
         valid: Fragment Input a2f32
         VUID-ClipDistance-ClipDistance-04187: GLCompute Input a2f32
         VUID-ClipDistance-ClipDistance-04188: Vertex Input a2f32
         VUID-ClipDistance-ClipDistance-04189: Fragment Output a2f32
         VUID-ClipDistance-ClipDistance-04190: Geometry Private a2f32
         VUID-ClipDistance-ClipDistance-04191: Vertex Output f32

         CullDistance
         VUID-CullDistance-CullDistance-04196: GLCompute Input a2f32
         VUID-CullDistance-CullDistance-04197: Vertex Input a2f32
         VUID-CullDistance-CullDistance-04198: Fragment Output a2f32
         VUID-CullDistance-CullDistance-04199: Geometry Private a2f32
         VUID-CullDistance-CullDistance-04200: Vertex Output a2u32

         PositionPerViewNV
         valid: Vertex Output a2v4f32
         warns VUID-PositionPerViewNV-PositionPerViewNV-04322: Fragment Input a2v4f32
         warns VUID-PositionPerViewNV-PositionPerViewNV-04323: Vertex Input a2v4f32
         warns VUID-PositionPerViewNV-PositionPerViewNV-04324: Vertex Private a2v4f32
         warns VUID-PositionPerViewNV-PositionPerViewNV-04325: Vertex Output v4f32",
    );
}

#[test]
fn a_primitive_is_written_before_it_is_rasterized() {
    check_built_ins(
        "OpCapability {Geometry MultiViewport}",
        "Layer
         valid: Vertex Output u32; OpCapability ShaderLayer
         VUID-Layer-Layer-04272: GLCompute Input u32
         VUID-Layer-Layer-04273: Vertex Output u32
         VUID-Layer-Layer-04274: Geometry Input u32
         VUID-Layer-Layer-04275: Fragment Output u32
         VUID-Layer-Layer-04276: Geometry Output f32

         ViewportIndex
         VUID-ViewportIndex-ViewportIndex-04404: GLCompute Input u32
         VUID-ViewportIndex-ViewportIndex-04405: Vertex Output u32
         VUID-ViewportIndex-ViewportIndex-04406: Geometry Input u32
         VUID-ViewportIndex-ViewportIndex-04407: Fragment Output u32
         VUID-ViewportIndex-ViewportIndex-04408: Geometry Output f32

         PrimitiveId
         valid: Geometry Output u32
         VUID-PrimitiveId-PrimitiveId-04330: Vertex Input u32
         VUID-PrimitiveId-PrimitiveId-04334: Fragment Output u32
         VUID-PrimitiveId-PrimitiveId-04335: Geometry Private u32
         VUID-PrimitiveId-PrimitiveId-04336: MeshEXT Input a2u32; OpExecutionMode %main OutputPoints
         VUID-PrimitiveId-PrimitiveId-04337: Geometry Input f32",
    );
}

#[test]
fn tessellation_levels_pass_from_control_to_evaluation() {
    check_built_ins(
        "OpCapability Tessellation; OpDecorate %v Patch",
        "TessLevelOuter
         valid: TessellationControl Output a4f32
         VUID-TessLevelOuter-TessLevelOuter-04390: Vertex Output a4f32
         VUID-TessLevelOuter-TessLevelOuter-04391: TessellationControl Input a4f32
         VUID-TessLevelOuter-TessLevelOuter-04392: TessellationEvaluation Output a4f32
         VUID-TessLevelOuter-TessLevelOuter-04393: TessellationControl Output a3f32

         TessLevelInner
         VUID-TessLevelInner-TessLevelInner-04394: Vertex Output a2f32
         VUID-TessLevelInner-TessLevelInner-04395: TessellationControl Input a2f32
         VUID-TessLevelInner-TessLevelInner-04396: TessellationEvaluation Output a2f32
         VUID-TessLevelInner-TessLevelInner-04397: TessellationControl Output a4f32",
    );
}

#[test]
fn some_built_ins_need_a_mode_a_decoration_or_a_capability() {
    check_built_ins(
        "OpCapability Shader",
        "FragDepth
         valid: Fragment Output f32; OpExecutionMode %main DepthReplacing
         VUID-FragDepth-FragDepth-04213: Vertex Output f32
         VUID-FragDepth-FragDepth-04214: Fragment Input f32
         VUID-FragDepth-FragDepth-04215: Fragment Output u32
         VUID-FragDepth-FragDepth-04216: Fragment Output f32

         TessLevelInner
         VUID-StandaloneSpirv-TessLevelInner-10880: TessellationControl Output a2f32

         PrimitiveId
         VUID-PrimitiveId-Fragment-04333: Fragment Input u32; OpCapability RayTracingKHR
            OpDecorate %v Flat

         VertexId
         VUID-StandaloneSpirv-BuiltIn-04668: Vertex Input u32

         VertexIndex
         VUID-StandaloneSpirv-OpEntryPoint-09658: Vertex Input u32
            %w = OpVariable %Input.u32 Input; OpDecorate %w BuiltIn VertexIndex

         PointSize
         VUID-StandaloneSpirv-OpEntryPoint-09659: Vertex Output f32
            %w = OpVariable %Output.f32 Output; OpDecorate %w BuiltIn PointSize",
    );
}

#[test]
fn the_workgroup_size_is_a_constant() {
    let size = "OpDecorate %v3u32_1_1_1 BuiltIn WorkgroupSize";
    check(
        VULKAN,
        "",
        &format!(
            "valid: {COMPUTE}; {size}
             VUID-WorkgroupSize-WorkgroupSize-04425: {}; {size}
                %x = OpCopyObject %v3u32 %v3u32_1_1_1
             VUID-WorkgroupSize-WorkgroupSize-04426: {COMPUTE}; OpDecorate %v BuiltIn WorkgroupSize
                %v = OpVariable %Input.v3u32 Input
             VUID-WorkgroupSize-WorkgroupSize-04427: {COMPUTE}
                OpDecorate %v2u32_1_1 BuiltIn WorkgroupSize",
            entry("Vertex")
        ),
    );
}
