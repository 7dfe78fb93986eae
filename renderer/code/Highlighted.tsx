import { codeToTokens, githubDarkDefault, githubLightDefault, isSupportedLanguage } from "@pierre/highlights";
import { Fragment, memo, type ReactNode } from "react";

const themes = { light: githubLightDefault, dark: githubDarkDefault };

export const Highlighted = memo(function Highlighted({
  code,
  language,
}: {
  code: string;
  language: string;
}): ReactNode {
  if (!isSupportedLanguage(language)) return code;
  return codeToTokens(code, { lang: language, themes, defaultColor: "light-dark()" }).tokens.map((line, number) => (
    <Fragment key={number}>
      {number > 0 && "\n"}
      {line.map(({ offset, content, htmlStyle }) => (
        <span key={offset} style={{ color: htmlStyle?.color }}>
          {content}
        </span>
      ))}
    </Fragment>
  ));
});
