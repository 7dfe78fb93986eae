/** The Coding Plans that a key can be given for. `template` is the plan's entry in ZCode's provider catalogue. */
export const plans = [
  {
    id: "zai-coding-plan",
    label: "Z.ai Coding Plan",
    template: "zai-api",
    address: "https://api.z.ai/api/anthropic",
    keyPage: "https://z.ai/manage-apikey/apikey-list",
  },
  {
    id: "bigmodel-coding-plan",
    label: "BigModel Coding Plan",
    template: "bigmodel-api",
    address: "https://open.bigmodel.cn/api/anthropic",
    keyPage: "https://bigmodel.cn/coding-plan/personal/overview",
  },
];
