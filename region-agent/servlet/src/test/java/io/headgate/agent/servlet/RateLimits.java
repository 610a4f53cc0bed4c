package io.headgate.agent.servlet;

import io.headgate.agent.Limiter;
import io.headgate.agent.http.HeaderStyle;
import jakarta.servlet.FilterRegistration;
import jakarta.servlet.ServletContext;
import jakarta.servlet.ServletContextEvent;
import jakarta.servlet.ServletContextListener;
import jakarta.servlet.annotation.WebListener;

@WebListener
public class RateLimits implements ServletContextListener {
    private Limiter limiter;

    @Override
    public void contextInitialized(ServletContextEvent event) {
        ServletContext context = event.getServletContext();
        limiter = Limiter.builder()
                .region("eu")
                .coordinators(context.getInitParameter("coordinators"))
                .build();

        RateLimitFilter filter = new RateLimitFilter(
                limiter, HeaderStyle.DRAFT_10, (http, request) -> request.credential(http.getHeader("X-Api-Key")));
        FilterRegistration.Dynamic registration = context.addFilter("rate-limits", filter);
        registration.setAsyncSupported(true);
        registration.addMappingForUrlPatterns(null, true, "/*");
    }

    @Override
    public void contextDestroyed(ServletContextEvent event) {
        limiter.close();
    }
}
