;; A module of one's own takes the place of the goal module.
(undefine-module goal)
(defun slow-goal (module buffer request) (goal-style-request module buffer request 0.2))
(define-module goal (goal) nil :version "1" :documentation "Takes its time." :query goal-style-query :request slow-goal)
(define-model plodder
  (sgp :v t :trace-detail low)
  (p begin ?goal> buffer empty ?imaginal> buffer empty state free ==> +goal> name free +imaginal> name busy)
  (p end =goal> name free ==> !output! (done)))
(run 1)
