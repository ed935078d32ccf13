import type { CloudModule } from "../driver";

export const AWS = { cloud: "aws", typePrefix: "aws_", kinds: [], place: () => ({}) } as unknown as CloudModule;
