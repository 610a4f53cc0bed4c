package io.headgate.agent.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class RoutesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/search                       | /v1/search
            /v1/search?next=/../x%zz         | /v1/search
            //v1///search                    | /v1/search
            /v1%2Fsearch                     | /v1/search
            /v1%2f%73earch                   | /v1/search
            /v1\\search                      | /v1/search
            /v1/./search                     | /v1/search
            /v1;a=b/search;jsessionid=1      | /v1/search
            /v1/search%3Bx                   | /v1/search
            https://a.example:1/v1/search?q  | /v1/search
            v1/search                        | /v1/search
            /v1/search//                     | /v1/search/
            /V1/a+b%20%C3%A9%252F..x         | /V1/a+b é%2F..x
            http://a.example?q               | /
            """)
    void everySpellingOfAPathIsOneRoute(String target, String route) {
        assertThat(Routes.of(target)).isEqualTo(route);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            /v1/secret/..%2F..%2Fhealth | ambiguous
            /secret%2Fx/../search       | ambiguous
            /secret//../search          | ambiguous
            /secret/..;/search          | ambiguous
            /secret\\..\\search         | ambiguous
            /secret/%2e%2E/healthz      | ambiguous
            /secret#/a                  | ambiguous
            /secret;a%2Fb               | ambiguous
            /secret%2                   | two hexadecimal digits
            /secret%+1                  | two hexadecimal digits
            /secret%00.png              | control character
            """)
    void aPathThatServersReadDifferentlyIsRefusedAndNotQuoted(String target, String cause) {
        assertThatThrownBy(() -> Routes.of(target))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("secret");
    }
}
