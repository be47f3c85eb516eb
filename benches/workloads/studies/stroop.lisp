;;; stroop: colour words are shown in colours, and the model learns from rewards to say the ink and not the word.
(clear-all)
(defparameter *size* 40)

(define-model namer
  (sgp :v nil :ncnar nil :style-warnings nil :model-warnings nil :short-copy-names t :lhst nil :rhst nil)
  (sgp :esc t :ul t :egs 1.5 :ans 0.3 :ga 1 :mas 2 :lf 0.2 :rt -3)
  (chunk-type colour ink word)
  (chunk-type trial step)
  (define-chunks (look) (choose) (recall))
  (add-dm (ink red word "red") (ink green word "green") (ink blue word "blue") (ink yellow word "yellow"))
  (goal-focus (step look))
  (p attend
     =goal> step look
     =visual-location>
     ?visual> state free
   ==>
     =goal> step choose
     +visual> cmd move-attention screen-pos =visual-location)
  (p read-word =goal> step choose =visual> value =word ==> =goal> step recall +retrieval> word =word)
  (p name-ink =goal> step choose =visual> color =ink ==> =goal> step recall +retrieval> ink =ink)
  (p say
     =goal> step recall
     =retrieval> word =word
     ?vocal> state free
   ==>
     =goal> step look
     +vocal> cmd speak string =word)
  (p give-up =goal> step recall ?retrieval> buffer failure ==> =goal> step look)
  (spp read-word :u 4))

(defvar *said* nil)
(defun hear (model word) (declare (ignore model)) (setf *said* (cons word (get-time))))
(add-act-r-command "stroop-hear" 'hear)
(monitor-act-r-command "output-speech" "stroop-hear")

(let ((colours '(red green blue yellow)) (cells (list (list :same 0 0) (list :different 0 0))))
  (dotimes (subject *size*)
    (reset)
    (sgp-fct (list :seed (list (+ 70 subject) 0)))
    (let ((window (open-exp-window "Stroop" :visible nil)))
      (install-device window)
      (dolist (trial (permute-list (loop repeat 4 append (loop for word in colours append (loop for ink in colours collect (list word ink))))))
        (destructuring-bind (word ink) trial
          (setf *said* nil)
          (add-text-to-exp-window window (string-downcase word) :x 130 :y 150 :color ink)
          (let ((start (get-time)) (cell (assoc (if (eq word ink) :same :different) cells)))
            (run-full-time 2)
            (when (and *said* (string-equal (car *said*) ink))
              (incf (second cell))
              (incf (third cell) (- (cdr *said*) start)))
            (trigger-reward (if (and *said* (string-equal (car *said*) ink)) 10 0)))
          (clear-exp-window window)
          (run-full-time 1)))))
  (format t "stroop:~:{ ~(~a~) ~d right in ~d ms;~}~%" cells))
