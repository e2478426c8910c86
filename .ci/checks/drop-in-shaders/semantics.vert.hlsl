struct Output { float4 position : SV_Position; float2 uv : TEXCOORD0; };
Output main(float3 position : POSITION, uint id : SV_VertexID) {
    Output output = { float4(position, id), position.xy };
    return output;
}
